"""A sentence's grammatical reduction, written out step by step."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.generators import Word
from cupcap.diagrams.notation import Form, Residual, pregroup, typeset
from cupcap.diagrams.types import Ty
from cupcap.errors import LimitError
from cupcap.grammar.pregroup.lexicon import Lexicon, Types
from cupcap.grammar.pregroup.order import is_coercion
from cupcap.grammar.roles.legs import word_legs

MAX_CHARACTERS = 10_000_000

_WIRES = ("cup", "cap", "swap", "scalar")


class _TypedSpan(NamedTuple):
    form: Form
    legs: list[int]


def reduction_steps(diagram: Diagram, lexicon: Mapping[str, Types] | None = None) -> list[str]:
    """Return the lines of a sentence's reduction, or none if the diagram is not a row of words over cups.

    The first line has the words' types. Each later one starts with `=`, with `≤`, or with `≅` where wires cross.
    Types that the lexicon writes with arrows are shown with them.

    >>> from cupcap import parse
    >>> lexicon = {"men": "n", "kill": "(n → s) ← n", "cute": "n ← n", "dogs": "n"}
    >>> for line in reduction_steps(parse("men kill cute dogs", lexicon), lexicon):
    ...     print(line)
    n · ((n → s) ← n) · (n ← n) · n
    ≤ n · ((n → s) ← n) · n
    ≤ n · (n → s)
    ≤ s
    """
    require_diagrams("reduction_steps", diagram)
    if not _is_sentence(diagram):
        return []
    words, partners, outputs = word_legs(diagram)
    if not (words and partners.count(-1) == len(outputs) == len(diagram.cod)):
        return []
    for place, leg in enumerate(outputs, len(partners)):
        partners[leg] = place
    known = Lexicon.of(lexicon or {})
    stop = 0
    phrases = [_TypedSpan(known.written(w.name, w.cod), list(range(stop, stop := stop + w.n_out))) for w in words]
    lines, size = [_row(phrases)], 0
    for relation, text in _Reducer(diagram, words, partners).steps(phrases):
        if text != lines[-1].lstrip("=≤≅ "):
            lines.append(f"{relation} {text}")
        if (size := size + len(text)) > MAX_CHARACTERS:
            raise LimitError(f"This reduction is too long to write out: the limit is {MAX_CHARACTERS:,} characters.")
    return lines


def _is_sentence(diagram: Diagram) -> bool:
    """Whether a diagram has nothing but words, coercions, scalars and bent or crossed wires."""
    net = diagram.net
    if net.dom or net.origins:
        return False
    return all(isinstance(node, Word) or node.kind in _WIRES or is_coercion(node) for node in net.nodes)


class _Reducer:
    def __init__(self, diagram: Diagram, words: list[Word], partners: list[int]) -> None:
        self.partners = partners
        """For each leg, the other end of its wire. The outputs are numbered after the legs."""
        self.types = [wire for word in words for wire in word.cod]
        self.width = len(self.types)
        self.types += diagram.cod

    def steps(self, phrases: list[_TypedSpan]) -> Iterator[tuple[str, str]]:
        if any(isinstance(phrase.form, Residual) for phrase in phrases):
            while self.apply(phrases):
                yield "≤", _row(phrases)
            if len(phrases) == 1 and pregroup(phrases[0].form).wires == tuple(self.types[self.width :]):
                return
        yield "=", self.show([phrase.legs for phrase in phrases])
        for leg in range(self.width):
            wire, other = self.types[leg], self.partners[leg]
            if other >= self.width or wire.z % 2 == 0:
                self.types[leg] = self.types[other].base.adjoint(wire.z)
        yield "≤", self.show([phrase.legs for phrase in phrases])
        yield from self.contract([leg for phrase in phrases for leg in phrase.legs])

    def apply(self, phrases: list[_TypedSpan]) -> bool:
        """Apply the rightmost arrow whose argument stands beside it, if there is one."""
        for at in reversed(range(len(phrases) - 1)):
            left, right = phrases[at : at + 2]
            for (form, legs), argument, on_left in ((left, right, False), (right, left, True)):
                if isinstance(form, Residual) and form.left == on_left:
                    size = len(pregroup(form.argument))
                    taken, rest = (legs[:size], legs[size:]) if on_left else (legs[::-1][:size][::-1], legs[:-size])
                    if size and [self.partners[leg] for leg in reversed(taken)] == argument.legs:
                        phrases[at : at + 2] = [_TypedSpan(form.result, rest)]
                        return True
        return False

    def contract(self, legs: list[int]) -> Iterator[tuple[str, str]]:
        """Contract all neighbouring partners at once, again and again. Where there are none, cross some wires."""
        while inner := [leg for leg in legs if self.partners[leg] < self.width]:
            groups: list[list[int]] = []
            for leg in legs:
                if groups and groups[-1] == [self.partners[leg]] and self.closes(leg):
                    groups[-1].append(leg)
                else:
                    groups.append([leg])
            if len(groups) < len(legs):
                yield "=", self.show(groups)
                yield "≤", self.show([group if len(group) == 1 else [] for group in groups])
                legs = [group[0] for group in groups if len(group) == 1]
            else:
                leg = next(leg for leg in inner if self.partners[leg] < leg)
                legs.remove(leg)
                legs.insert(legs.index(self.partners[leg]) + self.closes(leg), leg)
                yield "≅", self.show([[leg] for leg in legs])
        yield "=", self.show([[leg] for leg in legs])
        yield "≅", self.show([[leg] for leg in sorted(legs, key=self.partners.__getitem__)])

    def closes(self, leg: int) -> bool:
        """Whether a leg belongs on the right of its partner: n · nʳ contracts, and nʳ · n does not."""
        other = self.partners[leg]
        return (self.types[leg].z, leg) > (self.types[other].z, other)

    def show(self, groups: list[list[int]]) -> str:
        return _row([_TypedSpan(Ty.join([self.types[leg] for leg in group]), group) for group in groups])


def _row(phrases: list[_TypedSpan]) -> str:
    return " · ".join([typeset(phrase.form, len(phrases) > 1) for phrase in phrases]) or "1"
