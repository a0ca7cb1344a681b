"""Programs for phrases, out of which a sentence of any shape is put together with no planning of its own.

A phrase is expanded and planned once for each kind, with stand-ins for the phrases inside it. Its value is a tensor
product, and each factor is worked out by a job, unless it is a tensor that is already there.
"""

from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from cupcap.backends.contraction.batching import serial
from cupcap.backends.contraction.compiler import program_for
from cupcap.backends.contraction.programs import Program
from cupcap.backends.contraction.skeletons import FilledSkeleton, Skeleton, form_of
from cupcap.backends.contraction.tensors import Sizes
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, Word
from cupcap.diagrams.hypergraph import Hypergraph, connect
from cupcap.diagrams.types import Ty
from cupcap.errors import CupcapError
from cupcap.grammar.joining import wire_up
from cupcap.semantics.composing.clauses import Clauses
from cupcap.semantics.composing.default import read_out
from cupcap.semantics.composing.plain_boxes import is_plain
from cupcap.semantics.composing.strands import Wired
from cupcap.semantics.composing.verbs import DEFERRED
from cupcap.semantics.embedding.cutting import CutPhrase, cut
from cupcap.semantics.embedding.recent import RecentValues
from cupcap.semantics.embedding.templates import Templates
from cupcap.semantics.embedding.tensor_cache import identity

FIRST_JOB = -2
"""Among a sentence's inputs, this stands for the result of its first job. Later jobs count down from it."""

MOST_STEPS = 100_000
"""The room for phrases' templates, in steps of their programs and parts of their keys. A usual one takes under 20."""

_STAND_IN = "phrase"
_NEW: Any = object()

Input = tuple[Mapping[Any, int], int]
"""A look-up, and the place of the word whose entry is its key. The key at place -1 is empty."""


class Jobs(NamedTuple):
    """A sentence's programs, of which the last gives its row, and all their inputs in turn."""

    programs: list[Program]
    inputs: list[Input]


class _Value(NamedTuple):
    """The type of a phrase before and after expansion, and which of the strands each of its factors has."""

    wire: Ty
    strands: Ty
    factors: tuple[tuple[int, ...], ...]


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
        self._known: dict[Hashable, _PhraseTemplate | None] = {}
        self._steps = 0

    def jobs(self, sentence: Diagram, entries: Sequence[int]) -> Jobs | None:
        """Return the jobs of a sentence whose boxes have these entries, unless it has to be planned as a whole."""
        if not (self._apply and sentence.cod) or (phrases := cut(sentence.wiring.shape)) is None:
            return None
        kinds = self._templates.kinds(entries)
        programs: list[Program] = []
        inputs: list[Input] = []
        values: list[_Value] = []
        numbers: list[int] = []
        results: list[list[Input]] = []
        for phrase in phrases:
            boxes, inner, wires = phrase
            whole = sentence.cod if phrase is phrases[-1] else None
            key = wires, whole, len(boxes), *map(kinds.__getitem__, boxes), *map(numbers.__getitem__, inner)
            template = self._known.get(key, _NEW)
            if template is _NEW:
                template = self._add(key, sentence, entries, phrase, values, whole)
            if template is None:
                return None
            places = [*boxes, -1]
            given = [(lookup, places[place]) for lookup, place in template.slots]
            for at in inner:
                given += results[at]
            factors = []
            for program, own in template.factors:
                if program is None:
                    factors.append(given[own[0]])
                else:
                    factors.append(_result_of(len(programs)))
                    programs.append(program)
                    inputs += map(given.__getitem__, own)
            values.append(template.value)
            numbers.append(template.number)
            results.append(factors)
        return Jobs(programs, inputs)

    def _add(
        self,
        key: tuple[Hashable, ...],
        sentence: Diagram,
        entries: Sequence[int],
        part: CutPhrase,
        values: list[_Value],
        whole: Any,
    ) -> _PhraseTemplate | None:
        templates, composition = self._templates, self._composition
        shared = _shared(composition.strands, composition.construct, templates.cache.meanings.size)
        if self._steps > MOST_STEPS:
            self._known.clear()
            self._steps = 0
        with templates.cache.lock:
            if (found := shared.get(key, _NEW)) is _NEW:
                words, own = ([listed[at] for at in part.boxes] for listed in (sentence.wiring.boxes, entries))
                try:
                    found = self._template(words, own, [values[at] for at in part.inner], part.wires, whole)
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
        self, words: list[Any], entries: list[Any], inner: list[_Value], wires: Any, whole: Ty | None
    ) -> _PhraseTemplate | None:
        stops = [*accumulate([*(word.n_in + word.n_out for word in words), len(whole) if whole else 1], initial=0)]
        *legs, outputs, hanging = (wires[start:stop] for start, stop in pairwise([*stops, len(wires)]))
        given = {
            label: wire
            for word, own in zip(words, legs, strict=True)
            for label, wire in zip(own[word.n_in :], word.cod, strict=True)
        }
        if whole is None and outputs[0] not in given:
            return None
        ty = given[outputs[0]] if whole is None else whole
        stand_ins = [_stand_in(value, place) for place, value in enumerate(inner)]
        pieces = [*zip(words, legs, strict=True)]
        pieces += [(Word(_STAND_IN, value.wire), (label,)) for value, label in zip(inner, hanging, strict=True)]
        phrase = wire_up(ty, outputs, pieces)
        images, slots = self._templates.blanked(entries)
        images += [Wired(image, 0) for image, _ in stand_ins]
        wired = dict(zip([id(word) for word, _ in pieces], images, strict=True))
        if len(wired) < len(pieces):
            return None
        composition = self._composition
        expanded = composition.assemble(phrase, [wired[id(box)] for box in phrase.wiring.boxes], whole is not None)
        if whole is None and self._is_local and not _is_self_contained(expanded):
            return None
        if whole is not None or self._is_local:
            expanded = composition.finish(expanded)
        # A clause with a strand for each argument is a matrix, which is not worth holding.
        if len(expanded.cod) != (1 if whole or composition.strands is None else len(composition.strands(ty))):
            return None
        sources = self._sources(form := form_of(expanded), slots, [box for _, boxes in stand_ins for box in boxes])
        if sources is None:
            return None
        factors = _factors(form.skeleton, self._templates.cache.meanings.size, whole is not None)
        value = _Value(ty, expanded.cod, tuple([strands for strands, _, _ in factors]))
        own, numbers = sources
        jobs = [(program, [numbers[leaf] for leaf in leaves]) for _, program, leaves in factors]
        return _PhraseTemplate(value, serial(value), own, jobs)

    def _sources(self, form: FilledSkeleton, slots: Any, stand_ins: list[Box]) -> tuple[list[Any], list[int]] | None:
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
def _stand_in(value: _Value, place: int) -> tuple[Diagram, list[Word]]:
    strands = value.strands
    types = [Ty.join(strands[strand].base for strand in own) for own in value.factors]
    boxes = [Word(f"{place}.{number}", ty, _STAND_IN) for number, ty in enumerate(types)]
    return wire_up(strands, range(len(strands)), zip(boxes, value.factors, strict=True)), boxes


@lru_cache(maxsize=1 << 12)
def _factors(skeleton: Skeleton, size: int, is_whole: bool) -> list[tuple[tuple[int, ...], Program | None, list[int]]]:
    """Split a state into factors. Each has some strands, a program unless it is a leaf, and some of the leaves."""
    root = skeleton.networks[-1]
    first = len(root.legs)
    parts = connect([*root.legs, *[(wire,) for wire in root.boundary]])
    numbers = [at for part in parts if part[-1] < first for at in part]
    parts = [part for part in parts if part[-1] >= first]
    parts[0] = sorted(parts[0] + numbers)
    factors = []
    for part in parts:
        # The bonds come first, so that the wide axis is last, where lanes want it.
        strands = sorted(
            (at - first for at in part if at >= first), key=lambda at: not root.types[root.boundary[at]].rank
        )
        boxes, boundary = [at for at in part if at < first], tuple([root.boundary[at] for at in strands])
        own, leaves = _extracted(skeleton, boxes, boundary, root.loops() if part is parts[0] else [])
        is_leaf = len(own.networks) == 1 and own.networks[0].legs == ((*range(len(own.networks[0].types)),),)
        is_leaf = is_leaf and own.networks[0].boundary == own.networks[0].legs[0] and len(leaves) == 1 and not is_whole
        program = None if is_leaf else program_for(own, Sizes({"n": size}).of(own.types))
        factors.append((tuple(strands), program, leaves))
    return factors


_shared_skeleton = lru_cache(maxsize=1 << 12)(Skeleton)


def _extracted(
    whole: Skeleton, boxes: list[int], boundary: tuple[int, ...], loops: list[int]
) -> tuple[Skeleton, list[int]]:
    """Return the skeleton of some of the outermost boxes, and which leaves of the whole it has."""
    networks: list[Hypergraph] = []
    leaves: dict[int, int] = {}
    copies: dict[int, int] = {}

    def label(old: int | tuple[int, ...]) -> int | tuple[int, ...]:
        if isinstance(old, int):
            return leaves.setdefault(old, len(leaves))
        for term in old:
            if term not in copies:
                networks.append(whole.networks[term]._replace(labels=tuple(map(label, whole.networks[term].labels))))
                copies[term] = len(networks) - 1
        return tuple([copies[term] for term in old])

    root = whole.networks[-1]
    kept = [*dict.fromkeys([*[wire for at in boxes for wire in root.legs[at]], *boundary, *loops])]
    number = {wire: at for at, wire in enumerate(kept)}.__getitem__
    legs, labels = tuple([tuple(map(number, root.legs[at])) for at in boxes]), [label(root.labels[at]) for at in boxes]
    networks.append(Hypergraph(tuple([root.types[w] for w in kept]), tuple(map(number, boundary)), legs, tuple(labels)))
    return _shared_skeleton(tuple(networks), len(leaves)), [*leaves]
