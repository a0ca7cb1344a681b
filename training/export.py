"""Save a trained student in the small form that the NumPy parser loads."""

import argparse
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save
from safetensors.torch import load_model
from torch import Tensor, nn

from cupcap.files import write_file
from training.student import Student


def gates(layer: nn.LSTM, name: str) -> Tensor:
    """Stack both directions' weights: the input, forget and output gates, halved, and then the cell's."""
    admit, keep, news, show = torch.stack([getattr(layer, f"{name}_l0{side}") for side in ("", "_reverse")]).chunk(4, 1)
    return torch.cat([admit / 2, keep / 2, show / 2, news], 1)


@torch.no_grad()
def arrays(student: Student) -> dict[str, np.ndarray]:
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


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vocabulary", type=Path, required=True, help="from training.vocabulary")
    parser.add_argument("--student", type=Path, required=True, help="from training.student")
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    model = Student(args.vocabulary)
    load_model(model, args.student)
    write_file(args.out, save(arrays(model), {"version": "1", "licence": "CC BY-SA 4.0"}))
