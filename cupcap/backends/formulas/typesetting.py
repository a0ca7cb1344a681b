"""Printing an expression without recursion, with a name for each large part that it uses more than once."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import count

from cupcap.backends.formulas import spellings
from cupcap.backends.formulas.expressions import Expression, dot, transpose
from cupcap.backends.formulas.spellings import SYMBOLS, Token, quote
from cupcap.diagrams.generators import Box
from cupcap.diagrams.traversal import postorder
from cupcap.diagrams.types import Ty
from cupcap.rewrite.separation.factors import sides_of

Pieces = list[Token | Expression]

_OPEN, _CLOSE = SYMBOLS["("], SYMBOLS[")"]
# A part with no more words than this is written out at each use.
_SHORT = 2
_NEEDS_BRACKETS = {"dot", "hadamard", "tensor", "kronecker", "product", "negative", "sum"}


class Printer:
    """Writes one expression. `conjugating` says whether its ⟨·|·⟩ conjugate, which the formula then states."""

    def __init__(self, root: Expression, conjugating: bool) -> None:
        self.root = root
        order, uses = _walk(root)
        self.conjugating = conjugating and any(x.operator == "bracket" for x in order)
        self.labels = self.label({x.data: None for x in order if x.operator == "box"})
        taken = {box.name for box in self.labels}
        names = (name for name in map(spellings.abbreviation, count(1)) if spellings.unicode_of(name) not in taken)
        self.names: dict[Expression, list[Token]] = {}
        lengths: dict[Expression, int] = {}
        for x in order:
            lengths[x] = sum([lengths[part] for part in x.parts]) or 1
            if lengths[x] > _SHORT and uses[x] > 1:
                self.names[x], lengths[x] = next(names), 1
        self.layouts: dict[str, Callable[[Expression], Pieces]] = {
            **dict.fromkeys(("hadamard", "tensor", "kronecker", "product"), self.row),
            "box": lambda x: [*self.labels[x.data]],
            "constant": lambda x: [spellings.function(x.data[0]), _OPEN, spellings.basic_type(x.data[1].name), _CLOSE],
            "function": lambda x: [spellings.function(x.data), _OPEN, x.parts[0], _CLOSE],
            "conjugate": lambda x: [*self.tight(x.parts[0]), SYMBOLS["conjugate"]],
            "negative": lambda x: [SYMBOLS["negative"], *self.term(x.parts[0])],
            "bracket": lambda x: [SYMBOLS["bra"], x.parts[0], SYMBOLS["bar"], x.parts[1], SYMBOLS["ket"]],
            "transpose": self.transpose,
            "number": self.number,
            "dot": self.dot,
            "sum": self.sum,
            "indexed": self.indexed,
        }

    def label(self, boxes: Iterable[Box]) -> dict[Box, list[Token]]:
        """Spell each box. Those that share a name are told apart by their roles, their types, or both."""
        namesakes: dict[str, list[Box]] = {}
        for box in boxes:
            namesakes.setdefault(box.name, []).append(box)
        labels: dict[Box, list[Token]] = {}
        for name, group in namesakes.items():
            word, sides = sides_of(name)
            for box, tag in zip(group, _tags(group), strict=True):
                labels[box] = [spellings.word(word, box.n_in + box.n_out), *map(spellings.side, sides)]
                labels[box] += [spellings.tag(tag)] if tag else []
        return labels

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
        real, imaginary = spellings.number(abs(x.data.real)), spellings.number(abs(x.data.imag), imaginary=True)
        if not (x.data.real and x.data.imag):
            return [imaginary if x.data.imag else real]
        return [_OPEN, real, SYMBOLS["plus" if x.data.imag > 0 else "minus"], imaginary, _CLOSE]

    def indexed(self, x: Expression) -> Pieces:
        rows, outputs = x.data
        every = list(dict.fromkeys([*outputs, *(index for row in rows for index in row)]))
        names = dict(zip(every, spellings.letters(len(every)), strict=True))

        def below(row: Sequence[int]) -> Pieces:
            return [spellings.indices([names[index] for index in row])] if row else []

        summed = below(every[len(outputs) :])
        pieces: Pieces = [SYMBOLS["sum"], *summed, SYMBOLS[" "]] if summed else []
        for part, row in zip(x.parts, rows, strict=True):
            wrapped: Pieces = [_OPEN, part, _CLOSE] if self.operator(part) == "indexed" else self.tight(part)
            pieces += *wrapped, *below(row), SYMBOLS["product"]
        return [SYMBOLS["["], *pieces[:-1], SYMBOLS["]"], *below(outputs)]


def _walk(root: Expression) -> tuple[list[Expression], Counter[Expression]]:
    """List the parts, each once and after its own parts, and count their uses."""
    order = postorder([root], lambda x: x.parts)
    return order, Counter(part for x in order for part in x.parts)


def _tags(boxes: list[Box]) -> list[str]:
    if len(boxes) == 1:
        return [""]
    roles = ["" if box.role is None else quote(box.role) for box in boxes]
    if len(set(roles)) == len(boxes):
        return roles
    types = [f"{_type(box.dom)} → {_type(box.cod)}" if box.dom else _type(box.cod) for box in boxes]
    return [f"{role}: {ty}" if role else ty for role, ty in zip(roles, types, strict=True)]


def _type(ty: Ty) -> str:
    return " @ ".join(quote(wire.name) + ".r" * wire.z + ".l" * -wire.z for wire in ty) or "1"
