"""Compositions that are not linear in a verb's arguments, and so cannot be a word's wiring.

Such a model builds each clause from its arguments' diagrams, which it may use twice or not at all.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, Generator, Scalar, Spider, Sum, Word
from cupcap.diagrams.hypergraph import connect
from cupcap.diagrams.traversal import once, postorder
from cupcap.errors import DiagramError
from cupcap.grammar.joining import wire_up
from cupcap.grammar.roles.heads import head_leg, is_clause
from cupcap.grammar.wirings import coordinator, relative_kind
from cupcap.rewrite.separation.factors import factor_boxes
from cupcap.semantics.composing.verbs import DEFERRED, n, one_space

Clause = Callable[[Word, Sequence[Diagram]], Diagram]
"""Gives a clause's diagram from its verb's tensor and its arguments, which are states of type `n`, subject first."""
_Piece = tuple[Diagram, Sequence[int]]


def _copies(verb: Word, arguments: Sequence[Diagram]) -> list[_Piece]:
    """Eqs 16 and 17 side by side: a clause for each argument, which copies it to the label of the same number."""
    count = len(arguments)
    pieces: list[_Piece] = []
    for copied in range(count):
        axes = [axis if axis == copied else (copied + 1) * count + axis for axis in range(count)]
        subject, *objects = [(argument, [axis]) for argument, axis in zip(arguments, axes, strict=True)]
        pieces += [subject, (verb, axes), *objects]
    return pieces


def tensored(verb: Word, arguments: Sequence[Diagram]) -> Diagram:
    """Frobenius tensored: (subj ⊙ (verb × obj)) ⊗ (obj ⊙ (verbᵀ × subj))."""
    return wire_up(n ** len(arguments), range(len(arguments)), _copies(verb, arguments))


def multiplied(verb: Word, arguments: Sequence[Diagram]) -> Diagram:
    """Frobenius multiplicative: (subj ⊙ (verb × obj)) ⊙ (obj ⊙ (verbᵀ × subj))."""
    return tensored(verb, arguments) >> Spider(n, len(arguments), 1)


def separated_sum(verb: Word, arguments: Sequence[Diagram]) -> Diagram:
    """Eq 18 as printed, over the factors of Eq 14: (subj ⊙ verb⁽ˡ⁾) + (verb⁽ʳ⁾ ⊙ obj)."""
    factors = factor_boxes(verb.replace(role="separable"))
    (subject, left), *others = zip(arguments, factors, strict=True)
    pairs = [(subject, left), *((factor, argument) for argument, factor in others)]
    return Sum([wire_up(n, [0], [(first, [0]), (second, [0])]) for first, second in pairs])


def relative_clause(word: Word) -> Diagram | None:
    """A relative pronoun hands its noun to the gap, and the clause takes the noun's place.

    A spider would not do, since it would fuse the noun with whatever is said of the whole phrase.
    """
    if relative_kind(word.cod) != "plain":
        return None
    return wire_up(one_space(word.cod), ["noun", "clause", *_gap_and_clause(word, "noun", "clause")])


def possessive_clause(word: Word) -> Diagram | None:
    """*Whose* hands the owned noun to the gap. A box takes the clause to the owner."""
    if relative_kind(word.cod) != "possessive":
        return None
    labels = ["owner", "owner", *_gap_and_clause(word, "owned", "clause")]
    return wire_up(one_space(word.cod), labels, [(Box(word.name, n, n, "possession"), ["clause", "owner"])])


def plain_possessive_clause(word: Word) -> Diagram | None:
    """The same, with the identity for its box."""
    if relative_kind(word.cod) != "possessive":
        return None
    return wire_up(one_space(word.cod), ["owner", "owner", *_gap_and_clause(word, "owned", "owner")])


def coordinated_clauses(word: Word) -> Diagram | None:
    """Each verb is built from its arguments, so one that is an alternative needs those that it shares too."""
    return coordinator(word, shares_arguments=True) if is_clause(word.cod[head_leg(word.cod)]) else None


def _gap_and_clause(pronoun: Word, gap: str, clause: str) -> list[str]:
    return [clause if is_clause(wire) else gap for wire in pronoun.cod[2:]]


@dataclass(frozen=True)
class Clauses:
    """The construction that replaces each deferred verb and its arguments by `clause`, from the innermost out."""

    clause: Clause

    def __call__(self, diagram: Diagram) -> Diagram:
        @once
        def of_node(node: Generator) -> Generator:
            return node.holding([*map(of_diagram, node.inside)])

        def of_diagram(part: Diagram) -> Diagram:
            if not any(box.role in DEFERRED for box in part.boxes):
                return part
            web = _Web(part, [of_node(node) if node.depth else node for node in part.wiring.boxes])
            for place in web.verbs_from_inside():
                web.build(place, self.clause)
            return web.diagram()

        return of_diagram(diagram)

    within = __call__

    def arguments(self, node: Generator) -> list[range]:
        """List the legs of each argument of a deferred verb. Any other node has none."""
        arity = 1 + node.cod.wires.count(n.l) if getattr(node, "role", None) in DEFERRED else 0
        return [range(leg, leg + 1) for leg in range(arity)]


class _Web:
    """A diagram as pieces on classes of wires, from which closed parts can be cut out."""

    def __init__(self, diagram: Diagram, nodes: Sequence[Generator]) -> None:
        self.source, shape = diagram, diagram.wiring.shape
        self.open = {*shape.inputs, *shape.outputs}
        self.pieces: dict[int, _Piece] = {}
        self.on: list[set[int]] = [set() for _ in shape.types]
        for place, piece in enumerate(zip(nodes, shape.legs, strict=True)):
            self._put(place, piece)
        self.waiting = {place for place, (box, _) in self.pieces.items() if getattr(box, "role", None) in DEFERRED}
        self.fresh = len(self.pieces)

    def _put(self, place: int, piece: _Piece) -> None:
        self.pieces[place] = piece
        for joined in piece[1]:
            self.on[joined].add(place)

    def _take(self, place: int) -> _Piece:
        for joined in self.pieces[place][1]:
            self.on[joined].discard(place)
        return self.pieces.pop(place)

    def verbs_from_inside(self) -> list[int]:
        """Order the verbs so that each follows those whose clauses are in its arguments."""
        rows = [[joined] for joined in range(len(self.on))]
        rows += [list(legs) for place, (_, legs) in self.pieces.items() if place not in self.waiting]
        # A clause is one piece, so an argument that takes its second result also takes what hangs on its first.
        rows += [list(self._legs(place)[1]) for place in self.waiting]
        region = {joined: number for number, group in enumerate(connect(rows)) for joined in group}
        givers: dict[int, list[int]] = {}
        for place in sorted(self.waiting):
            givers.setdefault(region[self._legs(place)[1][0]], []).append(place)

        def inner(place: int) -> list[int]:
            return [other for joined in self._legs(place)[0] for other in givers.get(region[joined], ())]

        return postorder(sorted(self.waiting), inner)

    def _legs(self, place: int) -> tuple[Sequence[int], Sequence[int]]:
        """Return the classes of a waiting verb's arguments, and those of its results."""
        verb, legs = self.pieces[place]
        arity = 1 + verb.cod.wires.count(n.l)
        return legs[:arity], legs[arity:]

    def _closed(self, start: int, wall: int) -> set[int]:
        """Return the pieces joined to one other than through `wall`, or none if they reach a verb or the outside."""
        found, pending = {start}, [start]
        for place in pending:
            classes = [joined for joined in self.pieces[place][1] if joined != wall]
            if place in self.waiting or not self.open.isdisjoint(classes):
                return set()
            pending += (fresh := {other for joined in classes for other in self.on[joined]} - found)
            found |= fresh
        return found

    def _cut_argument(self, verb: Word, joined: int) -> tuple[int, Diagram]:
        """Cut out all that hangs on a class and on nothing else. Return a place for it, and its bracket."""
        places = sorted({place for start in self.on[joined] for place in self._closed(start, joined)})
        if not places and joined in self.open:
            raise DiagramError(
                f'This composition needs each argument of "{verb.name}", but one is an open wire. '
                'Give the whole sentence, or use a composition that is a wiring, such as "frobenius-additive".'
            )
        pieces = [self._take(place) for place in places]
        self.fresh += 1
        if len(pieces) == 1 and pieces[0][0].cod is n and isinstance(pieces[0][0], Word | Sum):
            return places[0], pieces[0][0]
        return min(places, default=self.fresh), Sum([wire_up(n, [joined], pieces)])

    def build(self, place: int, clause: Clause) -> None:
        """Put a clause in its verb's place."""
        (verb, _), (slots, results) = self.pieces[place], self._legs(place)
        assert isinstance(verb, Word)
        cut = {joined: self._cut_argument(verb, joined) for joined in dict.fromkeys(slots)}
        self._take(place)
        self.waiting.remove(place)
        tensor = verb.replace(cod=verb.cod[: len(slots)], role=DEFERRED[str(verb.role)])
        # With one argument there is nothing to combine, and every model is the argument ⊙ the verb.
        value = (clause if len(slots) > 1 else tensored)(tensor, [cut[joined][1] for joined in slots])
        if len(value.cod) > len(results):
            value = value >> Spider(n, len(value.cod), 1)
        for joined, (own_place, argument) in cut.items():
            if self.on[joined] or joined in self.open:
                # Another verb shares this argument.
                self._put(own_place, (argument, [joined]))
        self._put(place, (value, results))

    def diagram(self) -> Diagram:
        """Join the pieces up again."""
        source, shape = self.source, self.source.wiring.shape
        if source.dom:
            raise DiagramError(f"This composition needs a whole sentence, but the diagram has the inputs {source.dom}.")
        pieces = [self.pieces[place] for place in sorted(self.pieces)]
        pieces += [(Spider(n, 0, 0), [])] * len(shape.loops())
        pieces += [(Scalar(source.wiring.scalar), [])] * (source.wiring.scalar != 1)
        return wire_up(source.cod, shape.outputs, pieces)
