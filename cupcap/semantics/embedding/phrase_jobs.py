"""Programs for phrases, out of which a sentence of any shape is put together with no planning of its own.

A phrase is expanded and planned once for each kind, with stand-ins for the phrases inside it. Its value is a tensor
product, and each factor is worked out by a job, unless it is a tensor that is already there.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from cupcap.backends.contraction.batching import serial
from cupcap.backends.contraction.programs import Program
from cupcap.backends.contraction.schedule import entries_of
from cupcap.backends.contraction.skeletons import FilledSkeleton, form_of
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Generator, Word
from cupcap.diagrams.hypergraph import connect
from cupcap.diagrams.types import Ty
from cupcap.errors import CupcapError, DiagramError
from cupcap.semantics.composing.clauses import Clauses
from cupcap.semantics.composing.default import read_out
from cupcap.semantics.composing.plain_boxes import is_plain
from cupcap.semantics.composing.verbs import DEFERRED, n, one_space
from cupcap.semantics.embedding.cutting import CutPhrase, cut
from cupcap.semantics.embedding.parts import Part, joined, parts_of, per_leg
from cupcap.semantics.embedding.phrase_factors import factors_of
from cupcap.semantics.embedding.recent import RecentValues
from cupcap.semantics.embedding.templates import Slot, Templates
from cupcap.semantics.embedding.tensor_cache import identity

FIRST_JOB = -2
"""Among a sentence's inputs, this stands for the result of its first job. Later jobs count down from it."""

MOST_STEPS = 100_000
"""The room for phrases' templates, in steps of their programs and parts of their keys. A usual one takes under 20."""

_MOST_ENTRIES = 1 << 25
_STAND_IN = "phrase"
_NEW: Any = object()

Input = tuple[Mapping[Any, int], int]
"""A look-up, and the place of the word whose entry is its key. The key at place -1 is empty."""


class Jobs(NamedTuple):
    """A sentence's programs, of which the last gives its row, and all their inputs in turn."""

    programs: list[Program]
    inputs: list[Input]


class _Value(NamedTuple):
    """The strands of a phrase, and which of them each of its factors has."""

    strands: Ty
    factors: tuple[tuple[int, ...], ...]


class _Legs(NamedTuple):
    """The pairs of a word's legs that are plain wires. Each leg's steps to the rest of its part, and its number."""

    wires: list[tuple[int, int]]
    steps: list[tuple[int, ...]]
    numbers: list[int]


class _Row(NamedTuple):
    """A sentence's phrases. What stands for each leg in keys, and its word's place. Each word's first leg."""

    phrases: list[CutPhrase]
    numbers: list[Hashable]
    places: list[int]
    starts: list[int]
    cod: tuple[Ty, ...]


class _PhraseTemplate(NamedTuple):
    """The inputs of a phrase are numbered: those of its `slots` first, and then the factors of the inner phrases.

    A slot has the pattern of a look-up, until a model puts its own look-up there.
    """

    value: _Value
    number: int
    """What stands for the value in keys."""
    slots: list[tuple[Any, int]]
    factors: list[tuple[Program | None, list[int]]]


@lru_cache(maxsize=32)
def _shared(*settings: Hashable) -> RecentValues:
    """Templates hold no tensors, so like programs they serve every model of one size."""
    return RecentValues(MOST_STEPS)


def _size(key: tuple[Hashable, ...], template: _PhraseTemplate | None) -> int:
    return len(key) + (sum(len(program.steps) for program, _ in template.factors if program) if template else 0)


class PhrasePlanner:
    """The phrases' templates for one composition in one model."""

    def __init__(self, templates: Templates) -> None:
        self._templates, self._composition = templates, templates.composition
        construct = self._composition.construct
        # One construction reads only the type of the whole, and the other only what hangs on each verb.
        self._is_local = isinstance(construct, Clauses)
        self._apply = construct in (None, read_out) or self._is_local
        self._strands = self._composition.strands or one_space
        self._known: dict[Hashable, _PhraseTemplate | None] = {}
        self._legs: dict[int, _Legs | None] = {}
        self._parts: dict[tuple[int, int], list[Part] | None] = {}
        self._steps = 0

    def jobs(self, entries: Sequence[int], links: Iterable[tuple[int, int]], outputs: Sequence[int]) -> Jobs | None:
        """Return the jobs of a sentence, unless it has to be planned as a whole.

        Its boxes have these entries. Their legs are numbered from left to right, and are linked or else outputs.
        """
        row = self._row(entries, links, outputs) if self._apply and outputs else None
        return row and self._jobs(entries, row)

    def _row(self, entries: Sequence[int], links: Iterable[tuple[int, int]], outputs: Sequence[int]) -> _Row | None:
        """Number a sentence's legs, join up its plain wires, and cut it."""
        steps: list[tuple[int, ...]] = []
        numbers: list[Hashable] = []
        places: list[int] = []
        starts, plain, every = [], [], self._templates.entries
        for place, entry in enumerate(entries):
            if (legs := self._legs.get(kind := every[entry].kind) or self._legs_of(kind)) is None:
                return None
            starts.append(start := len(steps))
            steps += legs.steps
            numbers += legs.numbers
            places += [place] * len(legs.steps)
            for a, b in legs.wires:
                plain.append((start + a, start + b))
        end = len(steps)
        cod = tuple([self._templates.leg_type(entries[places[leg]], leg - starts[places[leg]]) for leg in outputs])
        mates = [-1] * (end + len(outputs) + 1)
        for a, b in chain(links, enumerate(outputs, end)):
            mates[a], mates[b] = b, a
        for a, b in plain:
            if (left := mates[a]) == b:
                return None
            mates[left] = right = mates[b]
            mates[right] = left
        steps += [()] * len(outputs)
        steps.append(tuple(range(-len(outputs), 0)))
        if (phrases := cut(mates, steps, 2 * len(plain))) is None:
            return None
        numbers += [cod] * (len(outputs) + 1)
        return _Row(phrases, numbers, places, starts, cod)

    def _jobs(self, entries: Sequence[int], row: _Row) -> Jobs | None:
        phrases, numbers, places, starts, cod = row
        programs: list[Program] = []
        inputs: list[Input] = []
        done: dict[int, tuple[_PhraseTemplate, list[Input]]] = {}
        for tops, inner, wires in phrases:
            key = (wires, *map(numbers.__getitem__, tops)) if wires else (numbers[tops[0]],)
            results: list[Input] = []
            for top in inner:
                hanging, factors = done[top]
                key += (hanging.number,)
                results += factors
            if (template := self._known.get(key, _NEW)) is _NEW:
                parts = [(entries[places[top]], top - starts[places[top]]) for top in tops if top < len(places)]
                whole = Ty.join(cod) if len(parts) < len(tops) else None
                template = self._add(key, parts, [done[top][0].value for top in inner], wires, whole)
            if template is None:
                return None
            given = []
            for lookup, part in template.slots:
                given.append((lookup, -1 if part < 0 else places[tops[part]]))
            given += results
            factors = []
            for program, own in template.factors:
                if program is None:
                    factors.append(given[own[0]])
                else:
                    factors.append(_result_of(len(programs)))
                    programs.append(program)
                    for at in own:
                        inputs.append(given[at])
            done[tops[0]] = template, factors
        return Jobs(programs, inputs)

    def _parts_of(self, kind: int, place: int) -> list[Part] | None:
        """Split the wiring of a kind of word, with the blanks of one place."""
        if (kind, place) not in self._parts:
            with self._templates.cache.lock:
                word, image = self._templates.samples[kind].word, self._templates.placed(kind, place)[0].image
            self._parts[kind, place] = parts_of(word, image, self._strands)
        return self._parts[kind, place]

    def _legs_of(self, kind: int) -> _Legs | None:
        if (parts := self._parts_of(kind, 0)) is None:
            return None
        steps = {leg: tuple([to - leg for to in part.legs if to != leg]) for part in parts for leg in part.legs}
        wires = [(min(part.legs), max(part.legs)) for part in parts if part.is_wire]
        every = range(len(steps))
        legs = self._legs[kind] = _Legs(wires, [*map(steps.__getitem__, every)], [serial((kind, at)) for at in every])
        return legs

    def _add(
        self, key: tuple[Hashable, ...], parts: list[tuple[int, int]], inner: list[_Value], wires: Any, whole: Ty | None
    ) -> _PhraseTemplate | None:
        """Find the template of some parts, each given as an entry and its top."""
        templates, composition = self._templates, self._composition
        shared = _shared(composition.strands, composition.construct, templates.cache.meanings.size)
        if self._steps > MOST_STEPS:
            self._known.clear()
            self._steps = 0
        with templates.cache.lock:
            if (found := shared.get(key, _NEW)) is _NEW:
                try:
                    found = self._template(parts, inner, wires, whole)
                except CupcapError:
                    # The sentence as a whole gives the same error, with its own words.
                    found = None
                shared.put(key, found, _size(key, found))
            bound: _PhraseTemplate | None = found and found._replace(
                slots=[(templates.lookup(own), place) for own, place in found.slots]
            )
        self._known[key] = bound
        self._steps += _size(key, bound)
        return bound

    def _template(
        self, tops: list[tuple[int, int]], inner: list[_Value], wires: Any, whole: Ty | None
    ) -> _PhraseTemplate | None:
        parts = [] if whole is None else [(_outputs(whole, self._strands, self._composition.strands is None), -1)]
        slots: dict[Hashable, Slot] = {}
        for entry, top in tops:
            kind, place = self._templates.entries[entry].kind, len(parts)
            parts += [(part, top) for part in self._parts_of(kind, place) or () if top in part.legs]
            slots |= self._templates.placed(kind, place)[1]
        stand_ins = [_stand_in(value, place) for place, value in enumerate(inner)]
        expanded = joined(parts, wires, stand_ins, None if whole is None else self._type_of_whole(whole))
        if whole is None and self._is_local and not _is_self_contained(expanded):
            return None
        if whole is not None or self._is_local:
            count = 1 if whole else len(expanded.cod)
            # A clause with a strand for each argument is a matrix, which is not worth holding.
            if len((expanded := self._composition.finish(expanded)).cod) != count:
                return None
        boxes = [box for part in stand_ins for box, _ in part.pieces]
        if (sources := self._sources(form := form_of(expanded), slots, boxes)) is None:
            return None
        factors = factors_of(form.skeleton, self._templates.cache.meanings.size, whole is not None)
        # A schedule refuses nothing, where a whole sentence's plan states its cost.
        if any(program and entries_of(program) > _MOST_ENTRIES for _, program, _ in factors):
            return None
        value = _Value(expanded.cod, tuple([strands for strands, _, _ in factors]))
        own, numbers = sources
        jobs = [(program, [numbers[leaf] for leaf in leaves]) for _, program, leaves in factors]
        return _PhraseTemplate(value, serial(value), own, jobs)

    def _type_of_whole(self, ty: Ty) -> Ty:
        return n if self._composition.strands is None and len(ty) > 1 else self._strands(ty)

    def _sources(
        self, form: FilledSkeleton, slots: Any, stand_ins: list[Generator]
    ) -> tuple[list[Any], list[int]] | None:
        """Return a phrase's slots, and the number of each leaf's input, unless some leaf is no tensor of the model."""
        own: list[Any] = []
        numbers = []
        for leaf in form.leaves:
            if not is_plain(leaf) or leaf.is_conjugate:
                return None
            if leaf.role == _STAND_IN and leaf in stand_ins:
                numbers.append(stand_ins.index(leaf) - len(stand_ins))
                continue
            slot = slots.get(identity(leaf)) or self._templates.slot(leaf)
            if slot is None or len(slot.places) > 1:
                return None
            numbers.append(len(own))
            own.append((slot.lookup.pattern, slot.places[0] if slot.places else -1))
        return own, numbers


def _is_self_contained(wired: Diagram) -> bool:
    """Whether a phrase's clauses are the same in any sentence: no argument is open, and no number stands loose."""
    shape, boxes = wired.wiring.shape, wired.wiring.boxes
    verbs = [legs for box, legs in zip(boxes, shape.legs, strict=True) if getattr(box, "role", None) in DEFERRED]
    others = [shape.boundary, *[legs for legs in shape.legs if legs not in verbs]]
    reached = {wire for at in connect(others)[0] for wire in others[at]}
    return len(connect([shape.boundary, *shape.legs])) == 1 and all(reached.isdisjoint(legs[:-1]) for legs in verbs)


@lru_cache(maxsize=1 << 12)
def _result_of(job: int) -> Input:
    return {(): FIRST_JOB - job}, -1


@lru_cache(maxsize=1 << 10)
def _stand_in(value: _Value, place: int) -> Part:
    types = value.strands.wires
    words = [
        Word(f"{place}.{number}", Ty.join([types[at] for at in own]), _STAND_IN)
        for number, own in enumerate(value.factors)
    ]
    return Part({0: tuple(range(len(types)))}, [*zip(words, value.factors, strict=True)], types)


def _outputs(ty: Ty, strands: Callable[[Ty], Ty], merge: bool) -> Part:
    """Return the part whose legs are a sentence's outputs. Its top, -1, has their strands, or one that merges them."""
    types = tuple([wire.base for wire in strands(ty)])
    classes = (0,) * len(types) if merge else tuple(range(len(types)))
    if merge and len(ty) > 1 and set(types) != {n}:
        raise DiagramError("Only phrases can be merged.")
    return Part({-1: classes[:1] if merge else classes, **dict(enumerate(per_leg(ty, classes, strands)))}, [], types)
