"""Training the default composition's terms, so that those of a sentence add up to a teacher's vector for it.

An encoder hardly sees who does what to whom, and would train the links' areas away. So while the terms learn, every
link is a plain sum, under which the default's contraction is the sum of a sentence's terms.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from cupcap.backends.contraction.arrays import numbers_for
from cupcap.backends.contraction.grouping import Batch, BatchPlan
from cupcap.backends.contraction.schedule import Leaves
from cupcap.backends.contraction.tensors import Sizes
from cupcap.diagrams.generators import Sum, Word
from cupcap.errors import import_extra
from cupcap.semantics.composing.verbs import n
from cupcap.semantics.models.quantised import Floats, unit

EPOCHS = 3

_BATCH = 1024
_SHARED_RATE, _OWN_RATE, _LENGTH_RATE = 1e-3, 3e-3, 2e-2


def train_terms(
    sentences: Sequence[Sequence[int]],
    answers: Floats,
    features: Floats,
    lengths: Floats,
    progress: Callable[[int], None] = lambda epochs: None,
) -> Floats:
    """Return a term for each row of `features`, whose first columns are the teacher's vector for the word alone.

    A sentence is the rows of its terms. A term is a length, times a shared map of the word's features plus a part of
    its own. So a word that no sentence has still gains from what the others teach the map.
    """
    torch = import_extra("torch", "encoders")
    (count, width), size = features.shape, answers.shape[1]
    given, targets = torch.from_numpy(features), torch.from_numpy(unit(answers - answers.mean(axis=0)))
    shared = torch.eye(width, size, requires_grad=True)
    own, logs = (torch.zeros(count, columns, requires_grad=True) for columns in (size, 1))
    first_lengths = torch.from_numpy(lengths)[:, None]

    def terms(rows: Any) -> Any:
        part, log = (torch.nn.functional.embedding(rows, table, sparse=True) for table in (own, logs))
        return first_lengths[rows] * log.exp() * (given[rows] @ shared + part)

    boxes = [Word(str(row), n) for row in range(count)]
    sums = [Sum([boxes[row] for row in rows]) for rows in sentences]
    batches = []
    for start in range(0, len(sums), _BATCH):
        batch = Batch(sums[start : start + _BATCH])
        places = np.arange(len(batch.leaves))
        plan = BatchPlan(batch, Sizes({"n": size}), Leaves(np.zeros_like(places), places))
        batches.append(
            (plan, torch.tensor([int(leaf.label) for leaf in batch.leaves]), targets[start : start + _BATCH])
        )
    sparse = [{"params": [own], "lr": _OWN_RATE}, {"params": [logs], "lr": _LENGTH_RATE}]
    optimisers = torch.optim.Adam([shared], _SHARED_RATE), torch.optim.SparseAdam(sparse)
    schedules = [torch.optim.lr_scheduler.LinearLR(each, 1, 0.01, EPOCHS * len(batches)) for each in optimisers]
    rng = np.random.default_rng(0)
    for epoch in range(EPOCHS):
        for at in rng.permutation(len(batches)):
            plan, rows, wanted = batches[at]
            stack = terms(rows)
            (-torch.cosine_similarity(plan.run(numbers_for([stack], str), [stack]), wanted).sum()).backward()
            for optimiser, schedule in zip(optimisers, schedules, strict=True):
                optimiser.step()
                optimiser.zero_grad()
                schedule.step()
        progress(epoch + 1)
    with torch.no_grad():
        trained: Floats = terms(torch.arange(count)).numpy()
    return trained
