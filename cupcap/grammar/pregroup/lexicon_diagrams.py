"""The diagrams of a text under a lexicon."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby

from cupcap.diagrams.assembly import Part
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Cup, Word
from cupcap.diagrams.net import Net
from cupcap.diagrams.sentences import join_words
from cupcap.diagrams.types import UNIT, Ty
from cupcap.errors import ParseError
from cupcap.grammar.pregroup.chart import Choices, Linkage, leftover, reductions
from cupcap.grammar.pregroup.lexicon import Lexicon
from cupcap.grammar.pregroup.order import Order

_DEFAULT_TARGETS = Ty("s"), Ty("n")
_LONGEST_KEPT = 64
_SHOWN = 12

_word = lru_cache(maxsize=1 << 14)(Word)


def all_readings(text: str, lexicon: Lexicon, target: Ty | None) -> Iterator[Diagram]:
    """Yield every reading, best first. Unknown words are refused at once."""
    names, choices = lexicon.look_up(text)
    return (_named(names, *reading) for reading in _nameless(choices, target, lexicon.order))


def best_reading(text: str, lexicon: Lexicon, target: Ty | None) -> Diagram:
    """Return the first reading. Short texts whose words have the same types are parsed once."""
    names, choices = lexicon.look_up(text)
    find = _first_nameless if len(names) <= _LONGEST_KEPT else _first_nameless.__wrapped__
    if (reading := find(choices, target, lexicon.order)) is None:
        raise ParseError(_failure(names, choices, target, lexicon.order))
    return _named(names, *reading)


@lru_cache(maxsize=1 << 12)
def _first_nameless(choices: Choices, target: Ty | None, order: Order) -> tuple[Sequence[Ty], Net] | None:
    return next(_nameless(choices, target, order), None)


def _nameless(choices: Choices, target: Ty | None, order: Order) -> Iterator[tuple[Sequence[Ty], Net]]:
    """Yield the types and the net of each reading, with nameless words as its first nodes."""
    for goal in _DEFAULT_TARGETS if target is None else [target]:
        found = False
        for reduction in reductions(choices, goal, order):
            found = True
            yield reduction.types, _draw(reduction, goal, order).net
        if found:
            return


def _named(names: list[str], types: Sequence[Ty], net: Net) -> Diagram:
    nodes = [*map(_word, names, types), *net.nodes[len(names) :]]
    return Diagram.from_net(Net(UNIT, net.cod, nodes, net.sources, net.outputs))


def _draw(reduction: Linkage, target: Ty, order: Order) -> Diagram:
    """Put cups below a row of words, and a coercion on each leg whose type is below the one asked of it."""
    words = [_word("", ty) for ty in reduction.types]
    if not order.pairs:
        return join_words(words, reduction.links)
    legs = Ty.join(reduction.types).wires
    outputs = sorted(set(range(len(legs))).difference(*reduction.links))
    wanted = dict(zip(outputs, target, strict=True))
    for left, right in reduction.links:
        wanted[left] = legs[right].l if legs[right].z % 2 else legs[left]
        wanted[right] = wanted[left].r
    stop = 0
    parts: list[Part] = [(word, (), range(stop, stop := stop + word.n_out)) for word in words]
    ends = list(range(len(legs)))
    for leg, wire in enumerate(legs):
        if wanted[leg] is not wire:
            ends[leg] += len(legs)
            parts.append((order.coerce(wire, wanted[leg]), [leg], [ends[leg]]))
    parts += [(Cup(wanted[left], wanted[right]), [ends[left], ends[right]], ()) for left, right in reduction.links]
    return Diagram.wired(UNIT, (), parts, [ends[leg] for leg in outputs])


def _failure(names: list[str], choices: Choices, target: Ty | None, order: Order) -> str:
    legs = leftover(choices, order)
    text = " ".join(names[:_SHOWN]) + " …" * (len(names) > _SHOWN)
    rest = str(Ty.join(wire for _, wire in legs[: 2 * _SHOWN])) + " …" * (len(legs) > 2 * _SHOWN)
    owners = [
        f'{Ty.join(wire for _, wire in own)} from "{names[word]}"'
        for word, own in groupby(legs[: 2 * _SHOWN], key=lambda leg: leg[0])
    ]
    left = f"{rest} is left over: {', '.join(owners)}" if legs else "nothing is left over"
    goal = "s or n" if target is None else target
    return f'"{text}" does not reduce to {goal}. At best {left}. Check these words\' types, or give another target.'
