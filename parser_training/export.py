"""Save a trained student in the small form that the NumPy parser loads, and get it back from there."""

import argparse
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save
from safetensors.torch import load_file, load_model
from torch import Tensor, nn

from cupcap.grammar.english.labels import RELATIONS, UNIVERSAL_TAGS
from cupcap.io.files import write_file
from parser_training import token_rows
from parser_training.student import Student
from parser_training.token_rows import Sentence

METADATA = {"version": "1", "licence": "CC BY-SA 4.0"}
RARE = 0.03
"""A tag and a relation fit together if they share this much of the rarer one's uses."""


def gates(layer: nn.LSTM, name: str) -> Tensor:
    """Stack both directions' weights: the input, forget and output gates, halved, and then the cell's."""
    admit, keep, news, show = torch.stack([getattr(layer, f"{name}_l0{side}") for side in ("", "_reverse")]).chunk(4, 1)
    return torch.cat([admit / 2, keep / 2, show / 2, news], 1)


def misfits(sentences: Iterable[Sentence]) -> Tensor:
    """Penalise each relation for the tags, of its dependent and of its head, that it hardly ever has."""
    counts = np.zeros((2, len(UNIVERSAL_TAGS), len(RELATIONS)))
    for sentence in sentences:
        for token in sentence:
            for end, (_, _, tag, _, _) in enumerate((token, sentence[token.head])):
                counts[end, UNIVERSAL_TAGS.index(tag.partition(":")[0]), RELATIONS.index(token.relation)] += 1
    shares = (counts + 0.01) / np.minimum(counts.sum(1, keepdims=True), counts.sum(2, keepdims=True)).clip(100)
    return torch.from_numpy(np.log(shares / RARE).clip(max=0))


@torch.no_grad()
def arrays(student: Student, treebanked: Iterable[Sentence]) -> dict[str, np.ndarray]:
    words = student.word_vectors(torch.arange(len(student.words)))
    scale = words.abs().amax(1) / 127
    floats = {
        "words.scale": scale,
        "affixes": student.affixes.weight,
        "hints": student.hints.weight,
        "project": student.scorer.project.weight.T,
        "project.bias": student.scorer.project.bias,
        "relate": student.scorer.relate.weight.T,
        "relate.bias": student.scorer.relate.bias,
        "misfits": misfits(treebanked),
        "distance": student.scorer.distance,
    }
    for depth, layer in enumerate(student.layers):
        floats[f"feed{depth}"] = gates(layer, "weight_ih").transpose(1, 2)
        floats[f"recur{depth}"] = gates(layer, "weight_hh").transpose(1, 2)
        floats[f"bias{depth}"] = (gates(layer, "bias_ih") + gates(layer, "bias_hh"))[:, None]
    return {
        "vocabulary": np.frombuffer("\n".join(student.words).encode(), np.uint8),
        "words": (words / scale[:, None]).round().to(torch.int8).numpy(),
        **{name: tensor.half().contiguous().numpy() for name, tensor in floats.items()},
    }


@torch.no_grad()
def restore(weights: Path, dropout: float = 0.0) -> Student:
    """Undo `arrays`. The saved word table takes the place of the pretrained vectors."""
    saved = load_file(weights)
    student = Student({"words": saved["vocabulary"], "vectors": saved["words"] * saved["words.scale"][:, None].float()})
    student.dropout = dropout
    nn.init.eye_(student.reduce.weight)
    student.affixes.weight.copy_(saved["affixes"])
    student.hints.weight.copy_(saved["hints"])
    student.scorer.distance.copy_(saved["distance"])
    for name in ("project", "relate"):
        getattr(student.scorer, name).weight.copy_(saved[name].T)
        getattr(student.scorer, name).bias.copy_(saved[f"{name}.bias"])
    for depth, layer in enumerate(student.layers):
        bias = saved[f"bias{depth}"][:, 0] / 2
        stacked = {"weight_ih": saved[f"feed{depth}"].mT, "weight_hh": saved[f"recur{depth}"].mT}
        for name, both in (stacked | {"bias_ih": bias, "bias_hh": bias}).items():
            admit, keep, show, news = both.chunk(4, 1)
            for side, values in zip(("", "_reverse"), torch.cat([2 * admit, 2 * keep, news, 2 * show], 1), strict=True):
                getattr(layer, f"{name}_l0{side}").copy_(values)
    return student


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vocabulary", type=Path, required=True, help="from parser_training.vocabulary")
    parser.add_argument("--student", type=Path, required=True, help="from parser_training.student")
    parser.add_argument("--train", type=Path, required=True, help="CoNLL-U")
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    model = Student(load_file(args.vocabulary))
    load_model(model, args.student)
    write_file(args.out, save(arrays(model, token_rows.read(args.train)), METADATA))
