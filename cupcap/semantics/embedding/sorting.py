"""From a chunk of texts or diagrams to groups that can be run, and an error for each sentence that cannot."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import filterfalse
from operator import itemgetter
from typing import Any, TypeGuard, cast

import numpy as np

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box
from cupcap.errors import CupcapError, ParseError
from cupcap.grammar.dependency.tree_diagrams import TypedWords
from cupcap.grammar.parsing import Words, parse_each, type_each
from cupcap.grammar.pregroup.lexicon import Lexicon
from cupcap.io.collector import uncollected
from cupcap.semantics.embedding.binding import Binding
from cupcap.semantics.embedding.groups import DiagramGroup, Group, TemplateGroup
from cupcap.semantics.embedding.lexicon_shapes import LexiconIndex
from cupcap.semantics.embedding.mixed_shapes import mixed_groups
from cupcap.semantics.embedding.sentence_networks import Row, SentenceNetworks
from cupcap.semantics.embedding.templates import Template, Templates
from cupcap.semantics.embedding.tensor_cache import LACKING
from cupcap.semantics.sources import Array, Meanings, lemma_of

# Parsed diagrams take far more memory than their rows, so only this many are held at a time.
_PARSED = 2048
# So many sentences of one shape repay a plan of their own.
_MANY = 48

_Shape = tuple[int, ...]
_Member = tuple[int, Diagram | TypedWords, list[int]]
"""A sentence, after its number and before the entries of its words, if a template can stand for it."""


class Sorter:
    """Sorts sentences for one composition of one model."""

    def __init__(self, templates: Templates) -> None:
        self.templates, self.cache, self.networks = templates, templates.cache, SentenceNetworks(templates)
        self._index: LexiconIndex | None = None

    def index(self, lexicon: Lexicon) -> LexiconIndex:
        """Return the numbering of a lexicon's words, which is kept for the latest lexicon."""
        if (index := self._index) is None or index.lexicon is not lexicon:
            index = self._index = LexiconIndex(lexicon, self.templates)
        return index


class Chunk:
    """A chunk of sentences, each of which is in one of `groups` or has one of `errors`, by its number in the chunk."""

    def __init__(self, sorter: Sorter, sentences: Sequence[Any], lexicon: Lexicon | None, pin: Words | None) -> None:
        self.count = len(sentences)
        self.groups: list[Group] = []
        self.errors: dict[int, CupcapError] = {}
        self.pieces: dict[int, int] = {}
        """How many pieces each English text has, if it is not one sentence or noun phrase."""
        self._templates, self._cache, self._networks = sorter.templates, sorter.cache, sorter.networks

        rest: Sequence[int] = range(self.count)
        if lexicon is not None and self._templates.apply and set(map(type, sentences)) == {str}:
            rest = self._add_texts(sorter.index(lexicon), sentences)
        if rest:
            self._add_diagrams(sentences, rest, lexicon, pin)
        self._merge_look_ups()

    @uncollected  # It saves a fifth of the time.
    def _add_diagrams(
        self, sentences: Sequence[Any], rest: Sequence[int], lexicon: Lexicon | None, pin: Words | None
    ) -> None:
        """Parse the sentences at `rest` if they are texts, and group them."""
        if lexicon is None and any(isinstance(sentence, str) for sentence in sentences):
            require_english(self._cache.meanings)
        binding = Binding(self._cache)
        bind = binding.adder()
        found: dict[Template | _Shape, list[tuple[int, Any]]] = defaultdict(list)
        for start in range(0, len(rest), _PARSED):
            rows = rest[start : start + _PARSED]
            for members in self._add_rare(self._alike(rows, [sentences[row] for row in rows], lexicon, pin)):
                _, first, entries = members[0]
                template = self._templates.template(_diagram(first), entries) if entries else None
                for row, sentence, entries in members:
                    try:
                        if template is not None:
                            found[template].append((row, entries))
                        else:
                            expanded = bind(self._templates.composition.unmarked(_diagram(sentence), merge=True))
                            found[self._shape(expanded)].append((row, expanded))
                    except CupcapError as error:
                        self.errors[row] = error.with_traceback(None)
        for key, listed in found.items():
            numbers, given = zip(*sorted(listed, key=itemgetter(0)), strict=True)
            if isinstance(key, Template):
                self._add_group(np.array(numbers), key, [*zip(*given, strict=True)])
            else:
                self.groups.append(DiagramGroup(np.array(numbers), key, self._cache, [*given], binding))

    def _alike(
        self, rows: Sequence[int], sentences: list[Any], lexicon: Lexicon | None, pin: Words | None
    ) -> Iterable[list[_Member]]:
        """Parse some sentences, and list together those that would share a template."""
        templates, alike = self._templates, defaultdict[Hashable, list[_Member]](list)
        parsed = parsed_texts(sentences, lexicon, pin, templates.wires_words)
        if expect := getattr(self._cache.meanings, "expect", None):
            expect(lemma for each in parsed for lemma in _lemmas(each))
        for row, given, sentence in zip(rows, sentences, parsed, strict=True):
            try:
                if isinstance(sentence, CupcapError):
                    raise sentence
                key: Hashable = None
                if isinstance(sentence, TypedWords):
                    entries, outputs = templates.entries_of(sentence.tokens), sentence.n_out
                    key = tuple(sentence.wires), *templates.kinds(entries)
                else:
                    entries, outputs = [], len(sentence.cod)
                    if templates.fits(sentence):
                        sentence = templates.composition.prepared(sentence)
                        entries = [*map(templates.entry, cast("Sequence[Box]", sentence.wiring.boxes))]
                        key = templates.key(sentence, entries)
                if not (outputs or entries or (isinstance(sentence, Diagram) and sentence.boxes)):
                    raise ParseError("The text has no words.")
                if outputs > 1 and isinstance(given, str):
                    self.pieces[row] = outputs
                alike[key].append((row, sentence, entries))
            except CupcapError as error:
                self.errors[row] = error.with_traceback(None)
        return alike.values()

    def _add_rare(self, shapes: Iterable[list[_Member]]) -> list[list[_Member]]:
        """Make one group of the sentences whose shapes do not repay a plan. Return those that are left, by shape."""
        others: list[list[_Member]] = []
        rare: list[tuple[_Member, Row]] = []
        for members in shapes:
            _, sentence, entries = members[0]
            if entries and len(members) < _MANY and (row := self._networks.row(sentence, entries)):
                rare += [(member, row) for member in members]
            else:
                others.append(members)
        if not rare:
            return others
        rare.sort(key=lambda pair: pair[0][0])
        jobs, is_done, errors = self._networks.jobs([row for _, row in rare], [member[2] for member, _ in rare])
        rows = np.array([member[0] for member, _ in rare])
        self.errors |= {int(rows[at]): error for at, error in errors.items()}
        if is_done.any():
            self.groups += mixed_groups(rows[is_done], self._cache, jobs)
        return others + [[rare[at][0]] for at in np.flatnonzero(~is_done).tolist() if at not in errors]

    def _merge_look_ups(self) -> None:
        """Make one group of the sentences that each come to a single vector, whatever their shapes were."""
        found = [*filter(_is_look_up, self.groups)]
        if len(found) > 1:
            rows, numbers = np.concatenate([g.rows for g in found]), np.concatenate([g.numbers for g in found], 1)
            merged = found[0]._replace(rows=rows, numbers=numbers).pick(np.argsort(rows, kind="stable"))
            self.groups = [merged, *filterfalse(_is_look_up, self.groups)]

    def guessed(self) -> list[str]:
        """List the words whose tensors are guesses."""
        groups = self.groups if self._cache.has_guesses else ()
        return [*dict.fromkeys(box.stem for group in groups for box in group.guessed())]

    def _add_texts(self, index: LexiconIndex, texts: Sequence[str]) -> list[int]:
        rest: list[int] = []
        for rows, template, entries in index.sort(texts):
            if template is None:
                rest += rows.tolist()
            else:
                self._add_group(rows, template, [place.tolist() for place in entries])
        return sorted(rest)

    def _shape(self, diagram: Diagram) -> _Shape:
        return (self._cache.meanings.size,) * (len(diagram.dom) + len(diagram.cod))

    def _add_group(self, rows: Array, template: Template, entries: Sequence[Sequence[int]]) -> None:
        # A box may recur in a template, and is looked up once.
        found: dict[Hashable, Array] = {}
        numbers = np.empty((len(template.slots), len(rows)), np.intp)
        for own, (places, lookup) in zip(numbers, template.slots, strict=True):
            if (key := (id(lookup), *places)) not in found:
                found[key] = lookup.numbers([entries[place] for place in places])
            own[:] = found[key]
        group = TemplateGroup(rows, self._shape(template.diagram), self._cache, template, numbers)
        if numbers.min() == LACKING:
            lacking = numbers == LACKING
            for at in np.flatnonzero(lacking.any(axis=0)).tolist():
                slots = [template.slots[slot] for slot in np.flatnonzero(lacking[:, at])]
                self.errors[int(rows[at])] = self._cache.lack(
                    [lookup.box(tuple(entries[place][at] for place in places)) for places, lookup in slots]
                )
            group = group.pick(~lacking.any(axis=0))
        if len(group.rows):
            self.groups.append(group)


def require_english(meanings: Meanings) -> None:
    """Refuse to parse a text as English for a model that knows that it is of another language."""
    if getattr(meanings, "is_foreign", False):
        raise ParseError(
            "This model was built from trees whose words are not English, and plain text is parsed as English. "
            "Give it sentences in CoNLL-U, or a lexicon."
        )


def _is_look_up(group: Group) -> TypeGuard[TemplateGroup]:
    return isinstance(group, TemplateGroup) and group.template.is_one_vector


def _diagram(sentence: Diagram | TypedWords) -> Diagram:
    return sentence.diagram() if isinstance(sentence, TypedWords) else sentence


def _lemmas(sentence: Diagram | TypedWords | CupcapError) -> list[str]:
    if isinstance(sentence, TypedWords):
        return [lemma for _, _, lemma, _, _ in sentence.tokens]
    return [*map(lemma_of, sentence.boxes)] if isinstance(sentence, Diagram) else []


def parsed_texts(sentences: list[Any], lexicon: Lexicon | None, pin: Words | None, typed: bool = False) -> list[Any]:
    """Parse the texts among some sentences, in one batch. If `typed`, English need only give `TypedWords`."""
    texts = [text for text in sentences if not isinstance(text, Diagram | CupcapError)]
    parsed = type_each(texts) if typed and lexicon is None and not pin else parse_each(texts, lexicon, pin=pin)
    return [item if isinstance(item, Diagram | CupcapError) else next(parsed) for item in sentences]
