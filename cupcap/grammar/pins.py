"""Readings of English in which some words, or the whole, must have given types.

If the parser's best reading does not fit, it parses again with the pinned words tagged to suit their types. Besides
that, the chart parser chooses among the types that the other words had, and the usual types of their parts of speech.
The plainest of all these readings comes first.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, islice, pairwise
from typing import Any

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Word
from cupcap.diagrams.sentences import join_words
from cupcap.diagrams.types import Ty
from cupcap.errors import ParseError
from cupcap.grammar import english
from cupcap.grammar.dependency.tree_diagrams import from_trees
from cupcap.grammar.dependency.trees import Tree
from cupcap.grammar.pregroup.chart import reductions
from cupcap.grammar.pregroup.lexicon import Lexicon, fold
from cupcap.grammar.pregroup.order import Order
from cupcap.grammar.roles.heads import VP, N, S
from cupcap.grammar.wirings import restyled

MAX_CANDIDATES = 30
"""How many of the parser's readings are compared when its best does not fit."""

# Each reading takes a parse, so a long sentence gets fewer.
_TOKENS_TO_REPARSE = 1_200

_ADJECTIVE, _ADVERBS = N @ N.l, (VP.r @ VP, VP @ VP.l, S @ S.l, S.r @ S)
_VERBS = (VP, VP @ N.l, VP @ N.l @ N.l, VP @ S.l, VP @ VP.l, VP @ VP.l @ N.l, S, S @ N.l)
_RELATIVES = (N.r @ N @ VP.l, N.r @ N @ (S @ N.l).l)
_USUAL_TYPES = {
    "NOUN": (N, _ADJECTIVE, N.r @ N),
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


class Constraints:
    """A target type and pinned words, either of which may be absent."""

    def __init__(self, target: Ty | None, pins: Lexicon) -> None:
        self.target, self.pins = target, pins

    def best(self, text: Any, trees: list[Tree]) -> Diagram:
        """Return the first reading of a text whose best trees are known, or say why there is none."""
        if self.target is None and not self.pins:
            return from_trees(trees)
        for diagram in self.readings(text, trees):
            return diagram
        words = _words(plain := from_trees(trees))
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

    def readings(self, text: Any, trees: list[Tree]) -> Iterator[Diagram]:
        """Yield the readings that fit, best first, perhaps with repeats. Only raw text can be parsed again."""
        plain, tags = from_trees(trees), {}
        self._require_words(trees, plain)
        if fits := self._met_by(plain):
            yield plain
        else:
            tokens = enumerate(pair for tree in trees for pair in zip(tree.forms, tree.tags, strict=True))
            tags = {at: _tag_for(types, tag) for at, (form, tag) in tokens if (types := self._pinned(form))}
        others = map(from_trees, english.alternatives(text, tags) if isinstance(text, str) else [trees])
        if not fits:
            longest = max((len(tree.forms) for tree in trees), default=0)
            parsed = list(islice(others, min(MAX_CANDIDATES, 1 + _TOKENS_TO_REPARSE // (1 + longest))))
            ranked = [(_oddness(diagram), diagram) for diagram in parsed if self._met_by(diagram)]
            retyped = islice(self._retype(parsed, len(trees)), MAX_CANDIDATES)
            ranked += [(_oddness(diagram) + 1, diagram) for diagram in retyped]
            if not ranked:
                return
            yield from (diagram for _, diagram in sorted(ranked, key=lambda pair: pair[0]))
        yield from filter(self._met_by, others)

    def _met_by(self, diagram: Diagram) -> bool:
        if self.target is not None and diagram.cod != self.target:
            return False
        return not self.pins or all(word.cod in (self._pinned(word.name) or (word.cod,)) for word in _words(diagram))

    def _pinned(self, name: str) -> tuple[Ty, ...]:
        return self.pins[word] if (word := self.pins.find(name)) else ()

    def _require_words(self, trees: list[Tree], diagram: Diagram) -> None:
        """Refuse a pin that is in the text, but is not one word of its diagram."""
        names = {fold(word.name) for word in _words(diagram)}
        forms = [form for tree in trees for form in tree.forms]
        for pin in (pin for pin in self.pins if fold(pin) not in names):
            wanted = fold(pin).replace(" ", "")
            for start in (at for at, form in enumerate(forms) if wanted.startswith(fold(form))):
                run = forms[start : start + len(wanted)]
                if wanted in (spelt := list(accumulate(map(fold, run)))):
                    parts = ", ".join(f'"{form}"' for form in run[: spelt.index(wanted) + 1])
                    reason = "it carries no wire" if wanted == spelt[0] else f"it is the words {parts}. Pin those"
                    raise ParseError(f'"{pin}" cannot be pinned, because {reason}.')

    def _retype(self, parsed: Sequence[Diagram], sentences: int) -> Iterator[Diagram]:
        """Reduce the best reading's words afresh, giving the unpinned ones more and more freedom."""
        words = _words(parsed[0])
        seen = [{word.span: word for word in _words(diagram)} for diagram in parsed]
        own = [[word] for word in words]
        earlier = [[reading[word.span] for reading in seen if word.span in reading] for word in words]
        usual = [_usual(word) for word in words]
        retagged = [[typed for word in others for typed in _usual(word)] for others in earlier]
        goals = dict.fromkeys([parsed[0].cod, S, N] if self.target is None else [self.target])
        # Fewer outputs than sentences would take cups from one sentence to the next.
        targets = [goal for goal in goals if len(goal) >= sentences]
        for freedom in ([own], [own, usual], [own, usual, earlier, retagged]):
            options = [self._options(word, [o for more in freedom for o in more[at]]) for at, word in enumerate(words)]
            for target in targets:
                found = False
                for types, links in reductions(tuple(map(tuple, options)), target, Order(), loops=False):
                    found = True
                    yield join_words([option[ty] for option, ty in zip(options, types, strict=True)], links)
                if found:
                    return

    def _options(self, word: Word, candidates: list[Word]) -> dict[Ty, Word]:
        options: dict[Ty, Word] = {}
        for candidate in candidates:
            options.setdefault(candidate.cod, candidate)
        return {ty: options.get(ty) or restyled(word, ty) for ty in self._pinned(word.name)} or options


def _oddness(diagram: Diagram) -> int:
    """Count what a reading has of crossings, unusual roles and verbs that take a verb phrase without "to"."""
    words = _words(diagram)
    roles = sum(word.arguments not in ((), ("object",), ("object", "subject")) for word in words)
    bare = sum(word.pos == "VERB" and word.cod == VP @ VP.l and after.lemma != "to" for word, after in pairwise(words))
    return roles + bare + 2 * any(node.wires_as == "crossed" for node in diagram.net.nodes)


def _tag_for(types: tuple[Ty, ...], tag: str) -> str:
    """Keep the parser's tag if it suits a pinned type, or else find one that does."""
    suited = [other for other, usual in _USUAL_TYPES.items() if usual[0] in types]
    suited += [other for other, usual in _USUAL_TYPES.items() if not set(types).isdisjoint(usual)]
    return tag if tag in suited or not suited else suited[0]


def _usual(word: Word) -> list[Word]:
    return [restyled(word, ty) for ty in _USUAL_TYPES.get(word.pos or "", ())]


def _words(diagram: Diagram) -> list[Word]:
    return [node for node in diagram.net.nodes if isinstance(node, Word)]
