"""The frames of logic. With Boolean tensors a spider is a variable, and these add negation and counting."""

from collections.abc import Callable, Mapping
from math import prod
from typing import Any, ClassVar

from cupcap.diagrams.generators.frames import Frame
from cupcap.errors import DiagramError, LimitError

MAX_DENSE_PAIRS = 25_000_000


def _dense(array: Any) -> Any:
    if not hasattr(array, "toarray"):
        return array
    if (size := prod(array.shape)) > MAX_DENSE_PAIRS:
        raise LimitError(f"This needs a truth value for each of {size:,} pairs, past the limit of {MAX_DENSE_PAIRS:,}.")
    return array.toarray()


class Judgement(Frame):
    """A frame that gives truth values, by the test that it is named after. Its insides are Boolean.

    >>> from cupcap import Ty, Word, evaluate
    >>> n = Ty("n")
    >>> evaluate(Judgement("not", Ty(), n, Word("owl", n, data=[True, False])), semiring="boolean").tolist()
    [False, True]
    """

    kind = "judgement"
    semiring = "boolean"
    tests: ClassVar[Mapping[str, Callable[..., Any]]] = {
        "some": lambda holds: holds,
        "not": lambda holds: ~_dense(holds),
        "but not": lambda holds, excluded: holds > excluded,
    }

    def tensor(self, shape: tuple[int, ...], *inside: Any) -> Any:
        test = self.tests.get(self.name)
        if test is None or test.__code__.co_argcount != len(self.params) + len(inside):
            raise DiagramError(f'"{self.label}" is no test of {len(inside)} diagrams. Known: {", ".join(self.tests)}.')
        return test(*self.params, *inside)


class Headcount(Judgement):
    """A judgement of numbers: its insides are counted, and compared with its parameter or with each other."""

    kind = "headcount"
    semiring = "numbers"
    tests: ClassVar[Mapping[str, Callable[..., Any]]] = {
        "at least": lambda number, count: _dense(count) >= number,
        "at most": lambda number, count: _dense(count) <= number,
        "exactly": lambda number, count: _dense(count) == number,
        "all of": lambda count, total: _dense(count) == _dense(total),
        "most of": lambda count, total: 2 * _dense(count) > _dense(total),
    }
