"""Joining the networks of many sentences' words along their cups, all at once, with no diagram for any sentence."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, filterfalse, islice
from typing import NamedTuple

import numpy as np

from cupcap.backends.contraction.batching import Index, numbered, spans, starts_of
from cupcap.backends.contraction.forests import NONE, Flags, united
from cupcap.backends.contraction.jobs import Jobs, Networks, jobs_of, reader
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, Word
from cupcap.diagrams.types import Ty
from cupcap.errors import CupcapError, DiagramError
from cupcap.grammar.dependency.tree_diagrams import OUTPUT, TypedWords
from cupcap.semantics.composing.strands import widths_of
from cupcap.semantics.composing.verbs import n
from cupcap.semantics.embedding.blanking import is_blank
from cupcap.semantics.embedding.templates import Templates
from cupcap.semantics.embedding.tensor_cache import LACKING, Names, renamed
from cupcap.semantics.embedding.word_kinds import Entry
from cupcap.semantics.embedding.word_networks import Leaf, WordNetwork, closing_network, has_networks, word_network
from cupcap.semantics.sources import lemma_of

_Wanted = tuple[Box, list[Names]]


class Row(NamedTuple):
    """The networks of a sentence's words and then of its closing, and the wire on each of their legs in turn."""

    networks: list[WordNetwork]
    wires: list[int]


class SentenceNetworks:
    """The words' networks under one composition, and the numbers of their tensors in one model."""

    def __init__(self, templates: Templates) -> None:
        self._templates, self._apply = templates, has_networks(templates.composition)
        self._networks: dict[int, WordNetwork | None] = {}
        self._wide: set[int] = set()
        """The kinds whose wirings give their results several strands."""
        self._numbers: dict[int, tuple[int, ...]] = {}

    def row(self, sentence: Diagram | TypedWords, entries: Sequence[int]) -> Row | None:
        """Return the row of a sentence whose boxes have these entries, unless it has to be expanded as a whole."""
        if not self._apply:
            return None
        templates, known = self._templates, self._networks
        for kind in filterfalse(known.__contains__, kinds := templates.kinds(entries)):
            network = word_network(templates.samples[kind], templates.composition)
            if network and templates.composition.strands is None and max(map(len, network.strands)) > 1:
                self._wide.add(kind)
            known[kind] = network
        if len(networks := [*filter(None, map(known.__getitem__, kinds))]) < len(kinds):
            return None
        if isinstance(sentence, TypedWords):
            types, wires, leg = [*chain.from_iterable([network.types for network in networks])], [*sentence.wires], -1
            outputs = []
            for output in range(sentence.n_out):
                wires[leg := sentence.wires.index(OUTPUT, leg + 1)] = ~output
                wires.append(~output)
                outputs.append(types[leg])
        elif sentence.dom or (shape := sentence.wiring.shape).loops():
            return None
        else:
            wires, outputs = [*chain(*shape.legs, shape.boundary)], [*sentence.cod]
        if not outputs:
            return None
        if not self._wide.isdisjoint(kinds):
            return self._widened(kinds, networks, wires, tuple(outputs))
        closing = closing_network(templates.composition, tuple(outputs))
        return closing and Row([*networks, closing], wires)

    def _widened(
        self, kinds: list[int], networks: list[WordNetwork], wires: list[int], outputs: tuple[Ty, ...]
    ) -> Row | None:
        """Return the row of a sentence in which some clause has a strand for each argument."""
        composition, samples = self._templates.composition, [*map(self._templates.samples.__getitem__, kinds)]
        left, count = iter(wires), max(wires) + 1 + len(outputs)
        legs = [[*islice(left, len(network.types))] for network in networks]
        try:
            widths = widths_of([x.word for x in samples], legs, count, [x.wired for x in samples], [*left])
        except DiagramError:
            return None
        for at, (sample, own, usual) in enumerate(zip(samples, legs, networks, strict=True)):
            if max(wide := tuple([widths[wire] for wire in own])) > 1:
                if (network := word_network(sample, composition, wide)) is None or network.leaves != usual.leaves:
                    return None
                networks[at] = network
        closing = closing_network(composition, outputs, widths[wires[-1]])
        return closing and Row([*networks, closing], wires)

    def jobs(self, rows: list[Row], entries: list[list[int]]) -> tuple[Jobs, Flags, dict[int, CupcapError]]:
        """Return the jobs of those sentences that have any, which those are, and the errors of some of the others."""
        cache = self._templates.cache
        self._read(chain.from_iterable(entries))
        closings = {id(row.networks[-1]): row.networks[-1] for row in rows}
        constants = {key: cache.numbers(_wanted(own.leaves, [])) for key, own in closings.items()}
        numbers, errors = [], {}
        for at, (row, own) in enumerate(zip(rows, entries, strict=True)):
            listed = [*chain(*map(self._numbers.__getitem__, own), *constants[id(row.networks[-1])])]
            if LACKING in listed:
                errors[at] = cache.lack(self._boxes(row, own))
            numbers += listed
        # A sentence that lacks a tensor is joined up with the rest, and then dropped.
        networks, is_sound = _joined(rows, np.array(numbers, np.intp).clip(min=0))
        jobs, is_done = jobs_of(networks, cache.meanings.size)
        is_sound[[*errors]] = False
        return jobs if is_sound.all() else jobs.pick(is_sound[is_done]), is_done & is_sound, errors

    def _read(self, entries: Iterable[int]) -> None:
        """Number the tensors of the entries that are new. Those that share a wiring are read side by side."""
        every, alike = self._templates.entries, defaultdict[int, list[int]](list)
        for entry in filterfalse(self._numbers.__contains__, dict.fromkeys(entries)):
            alike[id(every[entry].boxes)].append(entry)
        wanted = [_wanted(self._leaves(some[0]), [*map(every.__getitem__, some)]) for some in alike.values()]
        found = iter(self._templates.cache.numbers([*chain.from_iterable(wanted)]))
        for some, own in zip(alike.values(), wanted, strict=True):
            columns = [column * (len(some) // len(column)) for column in islice(found, len(own))]
            self._numbers.update(zip(some, zip(*columns, strict=True) if own else [()] * len(some), strict=True))

    def _leaves(self, entry: int) -> list[Leaf]:
        network = self._networks[self._templates.entries[entry].kind]
        assert network is not None
        return network.leaves

    def _boxes(self, row: Row, entries: list[int]) -> list[Box]:
        """List the boxes of a sentence's expansion."""
        wanted = [_wanted(self._leaves(entry), [self._templates.entries[entry]]) for entry in entries]
        listed = chain(*wanted, _wanted(row.networks[-1].leaves, []))
        return [renamed(box, names[0]) if names and isinstance(box, Word) else box for box, names in listed]


def _wanted(leaves: list[Leaf], entries: list[Entry]) -> list[_Wanted]:
    """Give each leaf's box, and the names that it takes in each of some entries that share their boxes."""
    wanted: list[_Wanted] = []
    names = [entry.names for entry in entries if entry.names]
    for at, like in leaves:
        own = like if at is None else entries[0].boxes[at]
        assert own is not None
        if names and is_blank(own):
            wanted.append((like or own, names))
        else:
            wanted.append((own, []) if like in (None, own) else (like, [(own.stem, lemma_of(own))]))
    return wanted


def _joined(rows: list[Row], numbers: Index) -> tuple[Networks, Flags]:
    """Return the networks of some sentences, given their leaves' numbers in turn, and which have no closed loop."""
    listed = [*chain.from_iterable([row.networks for row in rows])]
    by_identity = dict(zip(map(id, listed), listed, strict=True))
    distinct, kinds = numbered(map(id, listed))
    networks: list[WordNetwork] = [*map(by_identity.__getitem__, distinct)]
    word_starts = starts_of([len(row.networks) for row in rows])

    def starts(count: Callable[[WordNetwork], int]) -> Index:
        return starts_of(np.array([*map(count, networks)])[kinds])

    def tiled(tables: list[list[tuple[int, ...]]]) -> tuple[Index, Index]:
        """Lay out a table for each word, given one for each kind. Return the columns, and the word of each row."""
        lengths = np.array([*map(len, tables)])
        table = np.array([*chain.from_iterable(tables)], np.intp).T
        return table.take(spans(starts_of(lengths), kinds), -1), np.repeat(np.arange(len(kinds)), lengths[kinds])

    classes, legs = starts(lambda own: own.classes), starts(lambda own: len(own.strands))
    wires = np.fromiter(chain.from_iterable([row.wires for row in rows]), np.intp, legs[-1])
    firsts = legs[word_starts]
    least, most = (extreme.reduceat(wires, firsts[:-1]) for extreme in (np.minimum, np.maximum))
    wires += np.repeat(starts_of(most - least + 1)[:-1] - least, np.diff(firsts))
    (leg, strand, joined), words = tiled(
        [[(leg, *each) for leg, own in enumerate(network.strands) for each in enumerate(own)] for network in networks]
    )
    strands, joined = wires[legs[words] + leg] * (strand.max() + 1) + strand, classes[words] + joined
    # Any one class on a strand will do as the one that the others are joined to.
    chosen = np.empty(strands.max() + 1, np.intp)
    chosen[strands] = joined
    roots = united(classes[-1], joined, chosen[strands])
    labels = np.cumsum(is_root := roots == np.arange(len(roots)))[roots] - 1

    every = [node for network in networks for node in network.nodes]
    skeletons = {skeleton: at for at, skeleton in enumerate(dict.fromkeys([node.skeleton for node in every]))}
    width = max(len(node.legs) for node in every)
    table, words = tiled(
        [
            [(skeletons[x.skeleton], x.is_reader, *x.legs, *[NONE] * (width - len(x.legs))) for x in network.nodes]
            for network in networks
        ]
    )
    held = np.where(table[2:] == NONE, NONE, labels[table[2:] + classes[words]])
    nodes, leaves = starts(lambda own: len(own.nodes)), starts(lambda own: len(own.leaves))
    results = nodes[word_starts[1:]] - 1
    holders = np.bincount(held[held != NONE], minlength=labels.max() + 1)
    is_closing, is_spare = np.zeros(len(kinds), bool), np.zeros(len(holders) + 1, bool)
    is_closing[word_starts[1:] - 1] = True
    if any(network.spares for network in networks):
        [spares], owners = tiled([[(own,) for own in network.spares] for network in networks])
        is_spare[labels[spares + classes[owners]]] = True
        # A result is a vector if nothing but its reader is on its second axis.
        narrow = results[is_spare[held[1, results]] & (holders[held[1, results]] == 1)]
        table[0, narrow], held[1, narrow] = skeletons.setdefault(reader([n]), len(skeletons)), NONE
    loops, is_sound = np.flatnonzero(is_root)[(holders == 0) & ~is_spare[:-1]], np.ones(len(rows), bool)
    is_sound[np.searchsorted(classes[word_starts], loops, side="right") - 1] = False

    given, owners = tiled([[(at,) for node in network.nodes for at in node.inputs] for network in networks])
    inputs = given.ravel() - nodes[owners]
    is_leaf = given.ravel() >= 0
    inputs[is_leaf] = numbers[(given.ravel() + leaves[owners])[is_leaf]]
    owners = np.repeat(np.arange(len(rows)), np.diff(nodes[word_starts]))
    return Networks(results, owners, [*skeletons], table[0], held, inputs, table[1] > 0, is_closing[words]), is_sound
