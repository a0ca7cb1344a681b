"""From a proposition to its diagram, in the manner of Peirce's existential graphs.

A word is a state, a variable is a spider, "and" sets diagrams side by side and "or" adds them. A spider with no leg to
the outside says "some", and "every" is "not some not". Other quantifiers count, and then compare.

The negation of a sparse relation is dense, so none is made where it can be helped: that all owls are liked is found by
counting those that are, and how many are not is the rest.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from itertools import count

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Headcount, Judgement, Sum, Word
from cupcap.diagrams.types import UNIT, Ty
from cupcap.grammar.joining import Piece, wire_up
from cupcap.semantics.truth.first_order import Connected, Negated, Predication, Proposition, Quantified

n = Ty("n")

WordMaker = Callable[[str, Ty, str], Word]
"""Makes the state for a word, a type and a role."""
_Labels = Mapping[int, Hashable]


def graph(proposition: Proposition, word: WordMaker = Word, by_phrase: bool = False) -> Diagram:
    """Return the Boolean diagram of a proposition, with an output for each free variable.

    `by_phrase` wires each phrase up apart, as the grammar does, and leaves the spiders for a derivation to fuse.

    >>> owl, hoots = Predication("owl", "kind", (0,)), Predication("hoot", "verb", (0,))
    >>> print(graph(Quantified("every", 0, 0, owl, hoots)))
    not[owl @ not[hoot] >> Spider(n, 2, 0)]
    """
    return _Scribe(word, by_phrase).state(proposition, sorted(proposition.free))


class _Scribe:
    def __init__(self, word: WordMaker, by_phrase: bool) -> None:
        self.word, self.by_phrase, self.fresh = word, by_phrase, count(-2, -1).__next__

    def state(self, proposition: Proposition, outputs: Sequence[int], counts: bool = False) -> Diagram:
        """Wire a proposition up. Free variables that are not outputs are summed over."""
        pieces = self.pieces(proposition, {}, counts)
        if len(pieces) == 1 and [*pieces[0][1]] == [*outputs]:
            return pieces[0][0]
        return wire_up(n ** len(outputs), outputs, pieces)

    def pieces(self, proposition: Proposition, labels: _Labels, counts: bool) -> list[Piece]:
        """List a conjunction's parts, each with its variables. Under a count, each must be worth 0 or 1."""
        proposition = _basic(proposition)
        if isinstance(proposition, Predication):
            return self.predication(proposition, labels)
        free = sorted(proposition.free)
        if len(free) > 1:
            core, is_denied = _signed(proposition)
            proposition = Negated(core) if is_denied else core
        match proposition:
            case Predication():
                return self.predication(proposition, labels)
            case Negated(body):
                whole: Diagram = self.judged("not", free, body)
            case Connected("and", parts):
                signed = [_signed(part) for part in parts]
                if not (excluded := [core for core, is_denied in signed if is_denied]):
                    return [piece for part in parts for piece in self.phrase(part, labels, counts)]
                kept = Connected("and", tuple(core for core, is_denied in signed if not is_denied))
                whole = self.judged("but not", free, kept, _basic(Connected("or", tuple(excluded))))
            case Connected() | Quantified("some") if counts:
                whole = self.judged("some", free, proposition)
            case Connected(_, parts):
                whole = Sum([self.state(part, free) for part in parts])
            case Quantified("some", _, variable, restrictor, body):
                inner = {**labels, variable: self.fresh()}
                return self.phrase(restrictor, inner, counts) + self.phrase(body, inner, counts)
            case Quantified():
                whole = self.counted(proposition, free)
        return [(whole, [labels.get(variable, variable) for variable in free])]

    def phrase(self, proposition: Proposition, labels: _Labels, counts: bool) -> list[Piece]:
        if not self.by_phrase:
            return self.pieces(proposition, labels, counts)
        free = sorted(proposition.free)
        return [(self.state(proposition, free, counts), [labels.get(variable, variable) for variable in free])]

    def predication(self, atom: Predication, labels: _Labels) -> list[Piece]:
        legs = [self.fresh() if isinstance(term, str) else labels.get(term, term) for term in atom.arguments]
        is_wire = atom.role == "identity" and any(isinstance(term, str) for term in atom.arguments)
        if is_wire:
            legs = [legs[isinstance(atom.arguments[0], str)]] * 2
        pieces: list[Piece] = [] if is_wire else [(self.word(atom.word, n ** len(legs), atom.role), legs)]
        for place, term in enumerate(atom.arguments):
            if isinstance(term, str):
                pieces.insert(place * len(pieces), (self.word(term, n, "name"), [legs[place]]))
        return pieces

    def judged(self, test: str, free: Sequence[int], *insides: Proposition) -> Diagram:
        return Judgement(test, UNIT, n ** len(free), *[self.state(inside, free) for inside in insides])

    def counted(self, claim: Quantified, free: Sequence[int]) -> Diagram:
        body, is_denied = _signed(claim.body)
        hits = self.state(Connected("and", (claim.restrictor, body)), free, counts=True)
        if is_denied:
            hits = self.state(claim.restrictor, free, counts=True) - hits
        if claim.quantifier not in ("every", "most"):
            return Headcount(claim.quantifier, UNIT, n ** len(free), hits, params=[claim.number])
        total = self.state(claim.restrictor, free if len(claim.restrictor.free) > 1 else [], counts=True)
        return Headcount("all of" if claim.quantifier == "every" else "most of", UNIT, n ** len(free), hits, total)


def _basic(proposition: Proposition) -> Proposition:
    """Say a proposition with "not", "and", "or" and "some" at its top, unless it has to count."""
    match proposition:
        case Connected(_, (alone,)):
            return _basic(alone)
        case Connected("if", (condition, outcome)):
            return _basic(Negated(Connected("and", (condition, Negated(outcome)))))
        case Negated(body):
            inner = _basic(body)
            return inner.body if isinstance(inner, Negated) else Negated(inner)
        case Quantified("the"):
            is_single = proposition.number == 1 and len(proposition.restrictor.free) == 1
            return _basic(replace(proposition, quantifier="some" if is_single else "every"))
        case Quantified("no"):
            return _basic(Negated(replace(proposition, quantifier="some")))
        case Quantified("some", _, _, _, body) if _signed(body)[1]:
            return Negated(replace(proposition, quantifier="every", body=Negated(body)))
        case Quantified("every", _, _, _, body) if len(body.free) < 2 or _signed(body)[1]:
            return Negated(replace(proposition, quantifier="some", body=Negated(body)))
    return proposition


def _signed(proposition: Proposition) -> tuple[Proposition, bool]:
    """Split a relation into one that is sparse, and whether it is the negation of that. A set stays as it is."""
    if len(proposition.free) < 2:
        return proposition, False
    proposition = _basic(proposition)
    if isinstance(proposition, Negated):
        core, is_denied = _signed(proposition.body)
        return core, not is_denied
    if isinstance(proposition, Connected):
        denials = [_signed(part)[1] for part in proposition.parts]
        if all(denials) if proposition.connective == "and" else any(denials):
            dual = "or" if proposition.connective == "and" else "and"
            return Connected(dual, tuple(map(Negated, proposition.parts))), True
    return proposition, False
