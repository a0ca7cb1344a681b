"""The layers, loss and schedule that teacher and student share."""

import time
from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from cupcap.grammar.english.features import REACH
from cupcap.grammar.english.labels import RELATIONS, TAGS
from parser_training.token_rows import Sentence

PADDING = -100
PRECISION = torch.bfloat16 if torch.backends.cpu.get_cpu_capability() == "AVX512" else torch.float32
"""Older processors only emulate bfloat16, slowly."""
TAG_INDEX = {tag: index for index, tag in enumerate(TAGS)}
RELATION_INDEX = {relation: index for index, relation in enumerate(RELATIONS)}


class Scorer(nn.Module):
    """Scores tags, arcs and relations from a vector for each token. An arc from a token to itself marks the root."""

    def __init__(self, width: int, arc_width: int, relation_width: int) -> None:
        super().__init__()
        self.sizes = [len(TAGS), 1, arc_width, arc_width, relation_width, relation_width]
        self.project = nn.Linear(width, sum(self.sizes))
        self.relate = nn.Linear(relation_width, len(RELATIONS))
        self.distance = nn.Parameter(-torch.arange(-REACH, REACH + 1).abs().float().log1p())

    def forward(self, states: Tensor, present: Tensor, heads: Tensor | None = None) -> tuple[Tensor, Tensor, Tensor]:
        """Relations are scored for the given heads, or else for the best ones."""
        tags, root, seeking, offering, below, above = self.project(states).split(self.sizes, -1)
        places = torch.arange(states.shape[1])
        offsets = places - places[:, None]
        arcs = (seeking.relu() @ offering.transpose(1, 2)).float() + self.distance[offsets.clamp(-REACH, REACH) + REACH]
        arcs = torch.where(offsets == 0, root.float(), arcs).masked_fill(~present[:, None], -1e4)
        heads = arcs.argmax(-1) if heads is None else heads.clamp(min=0)
        relations = self.relate((below + above.gather(1, heads[..., None].expand_as(above))).relu())
        return tags.float(), arcs, relations.float()


def padded(rows: list[list[int]], value: int = PADDING) -> Tensor:
    width = max(map(len, rows))
    return torch.tensor([row + [value] * (width - len(row)) for row in rows])


def targets(batch: list[Sentence]) -> tuple[Tensor, Tensor, Tensor]:
    """Return the tags, heads and relations of a batch."""
    return (
        padded([[TAG_INDEX[token.tag] for token in sentence] for sentence in batch]),
        padded([[token.head for token in sentence] for sentence in batch]),
        padded([[RELATION_INDEX[token.relation] for token in sentence] for sentence in batch]),
    )


def loss(model: nn.Module, batch: list[Sentence]) -> Tensor:
    """Sum the cross-entropy of a batch's tags, heads and relations."""
    wanted = targets(batch)
    with torch.autocast("cpu", torch.bfloat16, enabled=PRECISION is torch.bfloat16):
        scores = model(batch, wanted[1])
    pairs = zip(scores, wanted, strict=True)
    return sum(cross_entropy(score.flatten(0, 1), target.flatten(), reduction="sum") for score, target in pairs)


@torch.no_grad()
def accuracy(model: nn.Module, batches: list[list[Sentence]]) -> str:
    """Report the share of right tags, heads, and heads with relations, taking each token's best head."""
    model.eval()
    totals = torch.zeros(4)
    for batch in batches:
        with torch.autocast("cpu", torch.bfloat16, enabled=PRECISION is torch.bfloat16):
            scores = model(batch)
        tags, heads, relations = (s.argmax(-1) == target for s, target in zip(scores, targets(batch), strict=True))
        totals += torch.tensor([tags.sum(), heads.sum(), (heads & relations).sum(), sum(map(len, batch))])
    model.train()
    return "tags {:.4f} UAS {:.4f} LAS {:.4f}".format(*totals[:3] / totals[3])


def schedule(optimizer: torch.optim.Optimizer, minutes: float) -> Iterator[float]:
    """Yield the share of the time that has passed, as the learning rates warm up, hold and fall to nothing."""
    peaks = [group["lr"] for group in optimizer.param_groups]
    start = time.monotonic()
    while (progress := (time.monotonic() - start) / (60 * minutes)) < 1:
        for group, peak in zip(optimizer.param_groups, peaks, strict=True):
            group["lr"] = peak * min(progress / 0.03, 1, (1 - progress) / 0.7)
        yield progress
