"""From a chunk of texts or diagrams to groups that can be run, and an error for each sentence that cannot."""

from collections.abc import Callable, Hashable, Sequence
from itertools import filterfalse
from typing import Any, TypeGuard

import numpy as np

from cupcap.backends.contraction.batching import grouped
from cupcap.diagrams.diagram import Diagram
from cupcap.errors import CupcapError, ParseError
from cupcap.grammar.parsing import Words, parse_each
from cupcap.grammar.pregroup.lexicon import Lexicon
from cupcap.semantics.embedding.binding import Binding
from cupcap.semantics.embedding.groups import DiagramGroup, Group, TemplateGroup
from cupcap.semantics.embedding.lexicon_shapes import LexiconIndex
from cupcap.semantics.embedding.templates import Template, Templates
from cupcap.semantics.embedding.tensor_cache import LACKING, LackError
from cupcap.semantics.sources import Array, Meanings

# Parsed diagrams take far more memory than their rows, so only this many are held at a time.
_PARSED = 1024

_Shape = tuple[int, ...]


class Sorter:
    """Sorts sentences for one composition of one model."""

    def __init__(self, templates: Templates) -> None:
        self.templates, self.cache = templates, templates.cache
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
        self._templates, self._cache = sorter.templates, sorter.cache

        rest: Sequence[int] = range(self.count)
        if lexicon is not None and self._templates.apply and set(map(type, sentences)) == {str}:
            rest = self._add_texts(sorter.index(lexicon), sentences)
        if rest:
            self._add_diagrams(sentences, rest, lexicon, pin)
        self._merge_look_ups()

    def _add_diagrams(
        self, sentences: Sequence[Any], rest: Sequence[int], lexicon: Lexicon | None, pin: Words | None
    ) -> None:
        """Parse the sentences at `rest` if they are texts, and group them."""
        if lexicon is None and any(isinstance(sentence, str) for sentence in sentences):
            require_english(self._cache.meanings)
        binding = Binding(self._cache)
        bind = binding.adder()
        found: list[tuple[int, Template | _Shape, Any]] = []
        for start in range(0, len(rest), _PARSED):
            rows = rest[start : start + _PARSED]
            for row, parsed in zip(rows, _parsed([sentences[row] for row in rows], lexicon, pin), strict=True):
                if isinstance(parsed, Diagram) and len(parsed.cod) > 1 and isinstance(sentences[row], str):
                    self.pieces[row] = len(parsed.cod)
                try:
                    key, member = self._place(parsed, bind)
                    found.append((row, key, member))
                except CupcapError as error:
                    self.errors[row] = error.with_traceback(None)
        for key, places in grouped(key for _, key, _ in found).items():
            numbers, _, members = zip(*[found[at] for at in places.tolist()], strict=True)
            if isinstance(key, Template):
                self._add_group(np.array(numbers), key, [*zip(*members, strict=True)])
            else:
                self.groups.append(DiagramGroup(np.array(numbers), key, self._cache, [*members], binding))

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

    def _place(
        self, sentence: Diagram | CupcapError, bind: Callable[[Diagram], Diagram]
    ) -> tuple[Template, list[int]] | tuple[_Shape, Diagram]:
        """Return a sentence's template with its entries or, if it has none, its result's shape with its expansion."""
        if isinstance(sentence, CupcapError):
            raise sentence
        if not (sentence.cod or sentence.boxes):
            raise ParseError("The text has no words.")
        if self._templates.fits(sentence):
            entries = [*map(self._templates.entry, sentence.wiring.boxes)]  # type: ignore[arg-type]
            if (template := self._templates.template(sentence, entries)) is not None:
                return template, entries
        expanded = bind(self._templates.composition.unmarked(sentence, merge=True))
        return self._shape(expanded), expanded

    def _shape(self, diagram: Diagram) -> _Shape:
        return (self._cache.meanings.size,) * (len(diagram.dom) + len(diagram.cod))

    def _add_group(self, rows: Array, template: Template, entries: Sequence[Sequence[int]]) -> None:
        # A box may recur in a template, and is looked up once.
        found: dict[Hashable, Array] = {}
        for slot in template.slots:
            if (key := (id(slot.lookup), *slot.places)) not in found:
                found[key] = np.fromiter(map(slot.lookup.__getitem__, slot.keys(entries)), np.intp, len(rows))
        numbers = np.array([found[id(lookup), *places] for places, lookup in template.slots])
        group = TemplateGroup(rows, self._shape(template.diagram), self._cache, template, numbers)
        if numbers.min() == LACKING:
            lacking = numbers == LACKING
            for at in np.flatnonzero(lacking.any(axis=0)).tolist():
                slots = [template.slots[slot] for slot in np.flatnonzero(lacking[:, at])]
                self.errors[int(rows[at])] = LackError(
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


def _parsed(sentences: list[Any], lexicon: Lexicon | None, pin: Words | None) -> list[Diagram | CupcapError]:
    """Parse the texts among some sentences, in one batch."""
    texts = [text for text in sentences if not isinstance(text, Diagram | CupcapError)]
    diagrams = iter(parse_each(texts, lexicon, pin=pin) if texts else ())
    return [item if isinstance(item, Diagram | CupcapError) else next(diagrams) for item in sentences]
