"""Readings of English in which some words, or the whole, must have given types.

The parser's own readings come first, with the pinned words tagged to suit their types. If none of those fits, the
chart parser chooses among the types that the other words had in them, and the usual types of their parts of speech.
"""

from collections.abc import Iterator, Mapping, Sequence

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Word
from cupcap.diagrams.sentences import join_words
from cupcap.diagrams.types import Ty
from cupcap.errors import ParseError
from cupcap.grammar import english
from cupcap.grammar.chart import reductions
from cupcap.grammar.dependency.conversion import from_trees
from cupcap.grammar.frames import VP, N, S
from cupcap.grammar.lexicon import Lexicon, Types
from cupcap.grammar.order import Order
from cupcap.grammar.trees import Tree

MAX_MISSES = 40
"""How many of the parser's readings in a row may fail to fit before the search moves on."""

_ADJECTIVE, _ADVERBS = N @ N.l, (VP.r @ VP, VP @ VP.l, S @ S.l, S.r @ S)
_VERBS = (VP, VP @ N.l, VP @ N.l @ N.l, VP @ S.l, VP @ VP.l, VP @ VP.l @ N.l, S, S @ N.l)
_RELATIVES = (N.r @ N @ VP.l, N.r @ N @ (S @ N.l).l)
_USUAL_TYPES = {
    "NOUN": (N, _ADJECTIVE),
    "PROPN": (N, _ADJECTIVE),
    "NUM": (N, _ADJECTIVE),
    "PRON": (N, _ADJECTIVE, *_RELATIVES),
    "ADJ": (_ADJECTIVE, N),
    "DET": (_ADJECTIVE, N),
    "VERB": _VERBS,
    "AUX": (VP @ VP.l, VP @ N.l, S @ S.l),
    "PART": (VP @ VP.l, _ADJECTIVE, S @ S.l),
    "ADV": (*_ADVERBS, _ADJECTIVE),
    "ADP": tuple(modifier @ N.l for modifier in (N.r @ N, *_ADVERBS)),
    "SCONJ": (S @ S.l, *(modifier @ S.l for modifier in (N.r @ N, *_ADVERBS))),
    "CCONJ": tuple(x.r @ x @ x.l for x in (N, S, VP, VP @ N.l, _ADJECTIVE)),
}


class Demands:
    """A target type and pinned words, either of which may be absent."""

    def __init__(self, target: Ty | None, pin: Mapping[str, Types] | None) -> None:
        self.target = target
        self.pins = Lexicon({} if pin is None else pin)
        self._folded = {_fold(word): types for word, types in self.pins.items()}

    def met_by(self, diagram: Diagram) -> bool:
        """Whether a diagram has the target's type, and each pinned word one of its own."""
        if self.target is not None and diagram.cod != self.target:
            return False
        return not self.pins or all(word.cod in (self._pinned(word.name) or (word.cod,)) for word in _words(diagram))

    def best(self, text: str | list[Tree]) -> Diagram:
        """Return the first reading, or say why there is none."""
        for diagram in self.readings(text):
            return diagram
        plain = from_trees(next(english.alternatives(text)) if isinstance(text, str) else text)
        words = _words(plain)
        clashes = {
            f'"{word.name}" as {" or ".join(map(str, types))} (the parser gives it {word.cod})': None
            for word in words
            if (types := self._pinned(word.name)) and word.cod not in types
        }
        shown = " ".join(word.name for word in words[:12]) + " …" * (len(words) > 12)
        goal = "" if self.target is None else f" of type {self.target}"
        if clashes:
            raise ParseError(
                f'"{shown}" has no reading{goal} with {" and ".join(clashes)}: no types of the other words fit. '
                "The parser's basic types are n and s. Pin the words around it too, or give a lexicon."
            )
        raise ParseError(f'"{shown}" has no reading{goal}. Its best has type {plain.cod}: leave out the target for it.')

    def readings(self, text: str | list[Tree]) -> Iterator[Diagram]:
        """Yield the readings that fit, best first, perhaps with repeats."""
        misses: list[Diagram] = []
        found = False
        for trees in self._analyses(text):
            if self.met_by(diagram := from_trees(trees)):
                found, misses = True, []
                yield diagram
            elif len(misses := [*misses, diagram]) == MAX_MISSES:
                break
        if not found:
            yield from self._retype(misses)

    def _pinned(self, name: str) -> tuple[Ty, ...]:
        return self.pins.get(name) or self._folded.get(_fold(name), ())

    def _analyses(self, text: str | list[Tree]) -> Iterator[list[Tree]]:
        if text and isinstance(text, list) and all(isinstance(tree, Tree) for tree in text):
            return iter([text])
        tags = {}
        if self.pins:
            tokens = [
                pair for tree in next(english.alternatives(text)) for pair in zip(tree.forms, tree.tags, strict=True)
            ]
            tags = {at: _tag_for(types, tag) for at, (form, tag) in enumerate(tokens) if (types := self._pinned(form))}
        return english.alternatives(text, tags)

    def _retype(self, misses: Sequence[Diagram]) -> Iterator[Diagram]:
        """Reduce the best reading's words afresh, giving the unpinned ones more and more freedom."""
        words = _words(misses[0])
        seen = [{word.span: word for word in _words(diagram)} for diagram in misses]
        own = [[word] for word in words]
        parsed = [[reading[word.span] for reading in seen if word.span in reading] for word in words]
        usual = [[_retyped(word, ty) for ty in _USUAL_TYPES.get(word.pos or "", ())] for word in words]
        targets = dict.fromkeys([misses[0].cod, S, N] if self.target is None else [self.target])
        for freedom in ([own], [own, usual], [own, usual, parsed]):
            options = [self._options(word, [o for more in freedom for o in more[at]]) for at, word in enumerate(words)]
            for target in targets:
                found = False
                for types, links in reductions(tuple(map(tuple, options)), target, Order()):
                    found = True
                    yield join_words([option[ty] for option, ty in zip(options, types, strict=True)], links)
                if found:
                    return

    def _options(self, word: Word, candidates: list[Word]) -> dict[Ty, Word]:
        options: dict[Ty, Word] = {}
        for candidate in candidates:
            options.setdefault(candidate.cod, candidate)
        return {ty: options.get(ty) or _retyped(word, ty) for ty in self._pinned(word.name)} or options


def _tag_for(types: tuple[Ty, ...], tag: str) -> str:
    """Keep the parser's tag if it suits a pinned type, or else find one that does."""
    suited = [other for other, usual in _USUAL_TYPES.items() if usual[0] in types]
    suited += [other for other, usual in _USUAL_TYPES.items() if not set(types).isdisjoint(usual)]
    return tag if tag in suited or not suited else suited[0]


def _retyped(word: Word, ty: Ty) -> Word:
    return Word(word.name, ty, None, word.lemma, word.pos, word.span)


def _words(diagram: Diagram) -> list[Word]:
    return [node for node in diagram.net.nodes if isinstance(node, Word)]


def _fold(word: str) -> str:
    return word.casefold().replace("’", "'")
