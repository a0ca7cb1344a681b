"""Printing an expression without recursion, with a name for each large part that it uses more than once."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, count
from operator import attrgetter
from typing import TypeVar

from cupcap.backends.definitions import strands
from cupcap.backends.formulas import formula_tokens
from cupcap.backends.formulas.expressions import Expression, dot, transpose
from cupcap.backends.formulas.formula_tokens import ANY_SEMIRING, NOTATIONS, SYMBOLS, Token, quote
from cupcap.diagrams.diagram import Id
from cupcap.diagrams.generators import Box, Generator
from cupcap.diagrams.parameters import Parameter, is_exact
from cupcap.diagrams.traversal import postorder
from cupcap.diagrams.types import Ty

Pieces = list[Token | Expression]
_Piece = TypeVar("_Piece", Token, Expression)
_Naming = tuple[str, tuple[str, ...], tuple[Parameter, ...]]

_parts = attrgetter("parts")
_OPEN, _CLOSE = SYMBOLS["("], SYMBOLS[")"]
# A part with no more words than this is written out at each use.
_SHORT = 2
_NEEDS_BRACKETS = {"dot", "hadamard", "tensor", "kronecker", "product", "negative", "sum", "total"}


class Printer:
    """Writes one expression. `conjugating` says whether its ⟨·|·⟩ conjugate, which the formula then states."""

    def __init__(self, root: Expression, conjugating: bool) -> None:
        self.root = root
        order, uses = _walk(root)
        self.conjugating = conjugating and any(x.operator == "bracket" for x in order)
        self.labels = _labels({_identity(x.data): x.data for x in order if x.operator == "box"})
        names = self.abbreviations()
        self.names: dict[Expression, list[Token]] = {}
        lengths: dict[Expression, int] = {}
        for x in order:
            lengths[x] = sum(map(lengths.__getitem__, x.parts)) or 1
            if lengths[x] > _SHORT and uses[x] > 1:
                self.names[x], lengths[x] = next(names), 1
        self.layouts: dict[str, Callable[[Expression], Pieces]] = {
            **dict.fromkeys(("hadamard", "tensor", "kronecker", "product"), self.row),
            "box": self.box,
            "constant": lambda x: [
                formula_tokens.function(x.data[0]),
                _OPEN,
                formula_tokens.basic_type(x.data[1].name),
                _CLOSE,
            ],
            "function": lambda x: [formula_tokens.function(x.data), _OPEN, x.parts[0], _CLOSE],
            "conjugate": lambda x: [*self.tight(x.parts[0]), SYMBOLS["conjugate"]],
            "negative": lambda x: [SYMBOLS["negative"], *self.term(x.parts[0])],
            "bracket": lambda x: [SYMBOLS["bra"], x.parts[0], SYMBOLS["bar"], x.parts[1], SYMBOLS["ket"]],
            "transpose": self.transpose,
            "number": self.number,
            "dot": self.dot,
            "sum": self.sum,
            "element": self.element,
            "total": self.total,
            "indexed": self.indexed,
        }

    def abbreviations(self) -> Iterator[list[Token]]:
        taken = {label[0].text for label in self.labels.values()}
        for name in map(formula_tokens.abbreviation, count(1)):
            if formula_tokens.unicode_of(name) not in taken:
                yield name

    def whole(self) -> list[Token]:
        """Return the whole formula."""
        notes = [[SYMBOLS["conjugates"]]] if self.conjugating else []
        notes += [[*name, SYMBOLS[" = "], *self.spell(x)] for x, name in self.names.items()]
        written = self.spell(self.root)
        for at, note in enumerate(notes):
            written += (SYMBOLS[";"], SYMBOLS["and"]) if at else (SYMBOLS[","], SYMBOLS["where"])
            written += note
        return written

    def spell(self, root: Expression) -> list[Token]:
        written: list[Token] = []
        pending = self.layouts[root.operator](root)[::-1]
        while pending:
            piece = pending.pop()
            if isinstance(piece, Token):
                written.append(piece)
            elif piece in self.names:
                written += self.names[piece]
            else:
                pending += self.layouts[piece.operator](piece)[::-1]
        return written

    def operator(self, x: Expression) -> str:
        return "name" if x in self.names else x.operator

    def tight(self, x: Expression) -> Pieces:
        """An operand of anything but a sum. No operator binds tighter than another, so all need brackets."""
        return [_OPEN, x, _CLOSE] if self.operator(x) in _NEEDS_BRACKETS else [x]

    def term(self, x: Expression) -> Pieces:
        return [_OPEN, x, _CLOSE] if self.operator(x) in ("sum", "negative") else [x]

    def box(self, x: Expression) -> Pieces:
        """A box, and in square brackets what it holds."""
        if not x.data.depth:
            return [*self.labels[x.data.key]]
        return [*self.labels[_identity(x.data)], SYMBOLS["["], *_listed(x.parts), SYMBOLS["]"]]

    def row(self, x: Expression) -> Pieces:
        pieces: Pieces = []
        for part in x.parts:
            if x.operator == "hadamard" and self.operator(part) == "dot" and part.order == part.parts[0].order == 1:
                part = self.turned(part)
            pieces += SYMBOLS[x.operator], *([part] if part.operator == x.operator else self.tight(part))
        return pieces[1:]

    def turned(self, x: Expression) -> Expression:
        """vᵀ × M as Mᵀ × v, which is how Eq 17 has it inside ⊙."""
        vector, matrix = x.parts
        if self.continues(vector):
            return x
        return dot(Expression("transpose", 2, [matrix]) if matrix in self.names else transpose(matrix), vector)

    def continues(self, x: Expression) -> bool:
        """Whether a row of × can go on from `x` without brackets."""
        return self.operator(x) == "dot" and x.ends[1] > 1

    def dot(self, x: Expression) -> Pieces:
        a, b = x.parts
        left: Pieces = [a] if self.continues(a) else self.transpose(x) if a.order == 1 else self.tight(a)
        return [*left, SYMBOLS["dot"], *([b] if b.operator == "dot" and b.ends[0] > 1 else self.tight(b))]

    def transpose(self, x: Expression) -> Pieces:
        """The first operand of `x`, transposed."""
        if self.operator(part := x.parts[0]) == "conjugate":
            return [*self.tight(part.parts[0]), SYMBOLS["dagger"]]
        return [*self.tight(part), SYMBOLS["transpose"]]

    def sum(self, x: Expression) -> Pieces:
        pieces: Pieces = [x.parts[0]]
        for part in x.parts[1:]:
            minus = self.operator(part) == "negative"
            pieces += SYMBOLS["minus" if minus else "plus"], *self.term(part.parts[0] if minus else part)
        return pieces

    def number(self, x: Expression) -> Pieces:
        """A number whose first part is not negative."""
        if is_exact(x.data):
            return self.element(x)
        real, imaginary = (
            formula_tokens.number(abs(x.data.real)),
            formula_tokens.number(abs(x.data.imag), imaginary=True),
        )
        if not (x.data.real and x.data.imag):
            return [imaginary if x.data.imag else real]
        return [_OPEN, real, SYMBOLS["plus" if x.data.imag > 0 else "minus"], imaginary, _CLOSE]

    def element(self, x: Expression) -> Pieces:
        """A fraction, an expression or a semiring's element, in brackets unless it is one number or name."""
        token = formula_tokens.param(x.data)
        return [token] if token.text.replace(".", "").isalnum() or x is self.root else [_OPEN, token, _CLOSE]

    def total(self, x: Expression) -> Pieces:
        notation = NOTATIONS.get(x.semiring, ANY_SEMIRING)
        if notation.plus is None:
            return [notation.total, _OPEN, *_listed(x.parts), _CLOSE]
        return [piece for part in x.parts for piece in (notation.plus, part)][1:]

    def indexed(self, x: Expression) -> Pieces:
        rows, outputs = x.data
        every = list(dict.fromkeys([*outputs, *(index for row in rows for index in row)]))
        letter = dict(zip(every, formula_tokens.letters(len(every)), strict=True)).__getitem__

        def below(row: Sequence[int]) -> Pieces:
            return [formula_tokens.indices(map(letter, row))] if row else []

        notation, summed = NOTATIONS.get(x.semiring, ANY_SEMIRING), below(every[len(outputs) :])
        pieces: Pieces = []
        for part, row in zip(x.parts, rows, strict=True):
            operator = self.operator(part)
            pieces += (_OPEN, part, _CLOSE) if operator == "indexed" or operator in _NEEDS_BRACKETS else (part,)
            pieces += below(row)
            pieces.append(notation.times)
        pieces.pop()
        if summed:
            is_loose = len(rows) > 1 and notation.times is not SYMBOLS["product"]
            pieces = [notation.total, *summed, SYMBOLS[" "], *([_OPEN, *pieces, _CLOSE] if is_loose else pieces)]
        return [SYMBOLS["["], *pieces, SYMBOLS["]"], *below(outputs)]


def _walk(root: Expression) -> tuple[list[Expression], Counter[Expression]]:
    """List the parts, each once and after its own parts, and count their uses."""
    order = postorder([root], _parts)
    return order, Counter(chain.from_iterable(map(_parts, order)))


def _listed(pieces: Sequence[_Piece]) -> list[_Piece | Token]:
    return [each for piece in pieces for each in (SYMBOLS[", "], piece)][1:]


def _identity(node: Generator) -> Hashable:
    """Frames that differ only in their insides are one function."""
    return node.holding([Id()] * len(node.inside)).key if node.depth else node.key


def _labels(nodes: Mapping[Hashable, Generator]) -> dict[Hashable, list[Token]]:
    """Spell each node: its name, the factor that it is, what tells it from its namesakes, and its parameters."""
    namesakes: dict[_Naming, list[Hashable]] = {}
    for identity, node in nodes.items():
        namesakes.setdefault(_naming(node), []).append(identity)
    labels: dict[Hashable, list[Token]] = {}
    for (stem, sides, params), group in namesakes.items():
        tags = _tags([nodes[identity] for identity in group]) if len(group) > 1 else [""]
        for identity, tag in zip(group, tags, strict=True):
            node = nodes[identity]
            label = labels[identity] = [formula_tokens.word(stem, _order(node.dom, node.cod), bool(params))]
            if sides:
                label += map(formula_tokens.side, sides)
            if tag:
                label.append(formula_tokens.tag(tag))
            if params:
                label += _OPEN, *_listed([*map(formula_tokens.param, params)]), _CLOSE
    return labels


@lru_cache(maxsize=1 << 10)
def _order(dom: Ty, cod: Ty) -> int:
    return len(strands(dom @ cod))


def _naming(node: Generator) -> _Naming:
    if isinstance(node, Box):
        return node.stem, node.sides, node.params
    # Any other node has only a label, which may show its parameters already.
    params = tuple(node.parameters())
    return node.label.removesuffix(f"({', '.join(map(str, params))})"), (), params


def _tags(nodes: list[Generator]) -> list[str]:
    """Tell namesakes apart by their roles, or else by their types too, or else by number."""
    roles = [quote(node.qualifier) if isinstance(node, Box) and node.qualifier is not None else "" for node in nodes]
    if len(set(roles)) == len(nodes):
        return roles
    types = [f"{_type(node.dom)} → {_type(node.cod)}" if node.dom else _type(node.cod) for node in nodes]
    tags = [f"{role}: {ty}" if role else ty for role, ty in zip(roles, types, strict=True)]
    return tags if len(set(tags)) == len(nodes) else [f"#{number}" for number in range(1, len(nodes) + 1)]


def _type(ty: Ty) -> str:
    return " @ ".join(quote(wire.name) + ".r" * wire.z + ".l" * -wire.z for wire in ty) or "1"
