"""Why two sentences are alike. Where each row is a sum over words, their cosine is a sum over pairs of words."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from cupcap.backends.contraction.batching import Column
from cupcap.backends.contraction.plan import compile
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, Word
from cupcap.errors import LimitError, TensorError
from cupcap.io.files import StrPath
from cupcap.semantics.composing.default import NOT, TERM, VECTOR, VERB_TERM, Q
from cupcap.semantics.composing.linked_clauses import LENGTHS, NOUN_TERM
from cupcap.semantics.embedding.precision import no_cosine
from cupcap.semantics.sources import Array

MAX_WORDS = 500

Shares = tuple[list[str], Array]
"""A sentence's words, and what each adds to its row."""


@dataclass(frozen=True, eq=False, repr=False)
class Contributions:
    """A table with the first sentence's words as `rows` and the second's as `columns`. It prints and draws itself.

    Its `values` add up to the `cosine`. A word that only wires others together, as an article does, has no place.

    >>> from cupcap import Model
    >>> table = Model.load().contributions("the dog barks", "a hound howls")
    >>> table.rows, table.columns, table.values.shape
    (['dog', 'barks'], ['hound', 'howls'], (2, 2))
    >>> table.draw("why.svg")
    """

    rows: list[str]
    columns: list[str]
    values: Array

    @staticmethod
    def between(a: Shares, b: Shares) -> Contributions:
        """Set the shares of two sentences against each other."""
        lengths = [np.linalg.norm(shares.sum(axis=0)) for _, shares in (a, b)]
        if not all(lengths):
            raise no_cosine()
        return Contributions(a[0], b[0], (a[1] / lengths[0]) @ (b[1] / lengths[1]).T)

    @property
    def cosine(self) -> float:
        """The sum of the table."""
        return float(self.values.sum())

    def sum(self, *args: Any, **options: Any) -> Any:
        """Add up the values as NumPy does. Along an axis, that gives each word's share of the cosine."""
        return self.values.sum(*args, **options)

    def draw(self, path: StrPath | None = None, **options: Any) -> Any:
        """Draw each value as a square of that area, hollow if it is negative. The options are those of `draw`."""
        from cupcap.render.drawing import deliver
        from cupcap.render.plots.hinton import hinton_plot

        return deliver(hinton_plot(self.rows, self.columns, self.values.tolist()), path, options)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.values, dtype, copy=copy)

    def __repr__(self) -> str:
        from rich.cells import cell_len

        from cupcap.render.plots.hinton import cells_of

        cells = cells_of(self.rows, self.columns, self.values.tolist())
        widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
        gaps = [[" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)] for row in cells]
        return "\n".join(
            "  ".join([row[0] + own[0], *map(str.__add__, own[1:], row[1:])])
            for row, own in zip(cells, gaps, strict=True)
        )

    def _repr_svg_(self) -> Any:
        from cupcap.render.plots.hinton import MAX_CELLS

        return self.draw()._repr_svg_() if self.values.size <= MAX_CELLS else None


def shares_of(expanded: Diagram, tensors: Mapping[Box, Array], size: int) -> Shares:
    """Evaluate a sentence once for each word, with the vectors of all the others set to zero.

    So is their second mark, which shares each area equally between the two words that span it.
    """
    plan = compile(expanded, dict.fromkeys("ns", size))
    boxes = plan.boxes
    words = [at for at, box in enumerate(boxes) if box.role in (TERM, VERB_TERM, NOUN_TERM) or box == NOT]
    has_clause = bool(words) and any(isinstance(box, Word) and box.role in LENGTHS for box in boxes)
    part: Any = [VECTOR, Q] if words else ...
    words = words or [at for at, box in enumerate(boxes) if isinstance(box, Word)]
    if len(words) > MAX_WORDS:
        raise LimitError(f"A table of contributions may have {MAX_WORDS} words on a side, not {len(words):,}.")
    # The last row is the whole sentence.
    every, columns = np.arange(len(words) + 1), []
    for at, box in enumerate(boxes):
        table, index = np.array([tensors[box.undaggered]] * (2 if at in words else 1), float), 0 * every
        if at in words:
            table[1, part], index = 0, ((every != words.index(at)) & (every < len(words))).astype(int)
        columns.append(Column(table, index))
    rows = plan.batch(columns) if words and len(plan.shape) == 1 and not has_clause else None
    if rows is None or not np.allclose(rows[:-1].sum(axis=0), rows[-1], 0, 1e-6 * np.abs(rows).max()):
        raise TensorError(
            "This composition multiplies words, so none has a share of its own in the cosine. "
            'Use the default composition, or "additive".'
        )
    names = ["not" if boxes[at] == NOT else boxes[at].stem.rstrip("′") for at in words]
    # A number that is said as two words has a term for each.
    owners = [(name, getattr(boxes[at], "span", None) or at) for name, at in zip(names, words, strict=True)]
    firsts = [place for place, owner in enumerate(owners) if not place or owner != owners[place - 1]]
    return [names[place] for place in firsts], np.add.reduceat(rows[:-1], firsts)
