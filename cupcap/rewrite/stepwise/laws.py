"""The laws of cups, caps, swaps, spiders and scalars. Each is a pair: find it at a port, and apply it to nodes."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from cupcap.diagrams.arithmetic import multiply
from cupcap.diagrams.generators import Scalar, are_adjoint
from cupcap.rewrite.stepwise.editable import Node, Sheet
from cupcap.rewrite.stepwise.readback import leg_orders


class Move(NamedTuple):
    """One use of a law or a rule. It names things by number, so it can be played again on a fresh copy."""

    rule: str
    act: Callable[..., object]
    sheet: int
    nodes: tuple[int, ...]

    def play(self, book: list[Sheet]) -> None:
        """Change the sheet."""
        sheet = book[self.sheet]
        self.act(sheet, *[sheet.nodes[number] for number in self.nodes])


def _find_swap(sheet: Sheet, port: int) -> Move | None:
    swap = sheet.owner[port]
    if swap.kind != "swap":
        return None
    left, right = (sheet.owner[sheet.mate[leg]] for leg in swap.legs[2:])
    undone = left is right and left is not swap and left.kind == "swap"
    return Move("swap", _uncross, sheet.number, (swap.number, left.number) if undone else (swap.number,))


def _uncross(sheet: Sheet, *swaps: Node) -> None:
    """A swap is only two wires, which cross. Two in a row leave no crossing."""
    for swap in swaps:
        top_left, top_right, bottom_left, bottom_right = swap.legs
        for one, other in ((top_left, bottom_right), (top_right, bottom_left)):
            if sheet.mate[one] == other:
                sheet.add_spider(sheet.types[one].base, (), swap)
            else:
                sheet.link(sheet.mate[one], sheet.mate[other])
        sheet.remove(swap)


def _find_yank(sheet: Sheet, port: int) -> Move | None:
    one, other = sheet.owner[port], sheet.owner[sheet.mate[port]]
    if not (one.bend and other.bend):
        return None
    closed = all(sheet.owner[sheet.mate[leg]] is other for leg in one.legs)
    return Move("loop" if closed else "yank", _yank, sheet.number, (one.number, other.number))


def _yank(sheet: Sheet, one: Node, other: Node) -> None:
    """Two bends in a row are a straight wire, as far as the types at its ends allow, or else a closed loop."""
    joined = _fuse(sheet, one, other)
    joined.bend = bool(joined.legs)
    straighten(sheet, joined)


def _find_loop(sheet: Sheet, port: int) -> Move | None:
    spider = sheet.owner[port]
    if spider.joins and sheet.owner[sheet.mate[port]] is spider:
        return Move("loop", _unloop, sheet.number, (spider.number,))
    return None


def _unloop(sheet: Sheet, spider: Node) -> None:
    """A wire from a spider to itself is worth 1."""
    _cut_between(sheet, spider, spider)
    _loosen(sheet, spider)


def _find_fusion(sheet: Sheet, port: int) -> Move | None:
    one, other = sheet.owner[port], sheet.owner[sheet.mate[port]]
    if one.joins and other.joins and one is not other and not (one.bend and other.bend):
        return Move("fuse", _fuse, sheet.number, (one.number, other.number))
    return None


def _fuse(sheet: Sheet, one: Node, other: Node) -> Node:
    """Two junctions that share any wires are one spider. The smaller moves, which keeps long runs near-linear."""
    small, large = (one, other) if (len(one.legs), other.bend) < (len(other.legs), one.bend) else (other, one)
    if small.bend != large.bend:
        large.origin = small.origin if large.bend else large.origin
    elif small.origin != large.origin:
        large.origin = None
    _cut_between(sheet, small, large)
    legs = small.legs
    sheet.remove(small)
    sheet.give(large, legs)
    _loosen(sheet, large)
    return large


def _cut_between(sheet: Sheet, one: Node, other: Node) -> None:
    for port in [*one.legs]:
        if port in one.legs and sheet.owner[sheet.mate[port]] is other:
            sheet.cut(port)
            sheet.cut(sheet.mate[port])


def _loosen(sheet: Sheet, junction: Node) -> None:
    junction.kind, junction.generator, junction.bend = "spider", None, False
    sheet.dirty += islice(junction.legs, 1)


def _find_unit(sheet: Sheet, port: int) -> Move | None:
    spider = sheet.owner[port]
    return Move("unit", straighten, sheet.number, (spider.number,)) if _plain_kind(sheet, spider) else None


def _plain_kind(sheet: Sheet, spider: Node) -> str | None:
    """Say whether a spider is just a wire, a cup or a cap."""
    if spider.kind != "spider" or len(spider.legs) != 2:
        return None
    one, other = spider.legs
    if (one + other) % 2:
        return "wire" if sheet.types[one] is sheet.types[other] and sheet.mate[one] != other else None
    return ("cup" if one % 2 else "cap") if are_adjoint(sheet.types[one], sheet.types[other]) else None


def straighten(sheet: Sheet, spider: Node) -> None:
    """A spider with two legs is a wire, a cup or a cap, where its types allow one."""
    if (kind := _plain_kind(sheet, spider)) == "wire":
        one, other = spider.legs
        sheet.link(sheet.mate[one], sheet.mate[other])
        sheet.remove(spider)
    elif kind:
        spider.kind, spider.generator, spider.bend = kind, None, True


def _find_scalars(sheet: Sheet) -> Iterator[Move]:
    if len(sheet.scalars) > 1 or (sheet.scalars and sheet.scalars[0].generator == Scalar(1)):
        yield Move("scalars", _multiply, sheet.number, tuple(node.number for node in sheet.scalars))


def _multiply(sheet: Sheet, *scalars: Node) -> None:
    """Scalars multiply, and 1 is no scalar at all."""
    value = multiply(node.generator.value for node in scalars if isinstance(node.generator, Scalar))
    scalars[0].generator = Scalar(value)
    sheet.scalars = [] if value == 1 else [scalars[0]]
    for node in scalars[len(sheet.scalars) :]:
        sheet.remove(node)


def find_twists(sheet: Sheet, fuse: bool) -> list[Move]:
    """List the junctions whose legs cross, among those that nothing else will change."""
    nodes = sheet.living()
    settled = [
        node
        for node in nodes
        if node.joins and node.generator is not None and len(node.legs) > 1 and (fuse or node.bend)
        if not any(sheet.owner[sheet.mate[port]].joins for port in node.legs)
    ]
    orders = leg_orders(sheet, nodes) if settled else {}
    return [Move("swap", _commute, sheet.number, (node.number,)) for node in settled if orders[node] != [*node.legs]]


def _commute(sheet: Sheet, junction: Node) -> None:
    """The order of a junction's legs does not matter, so it absorbs their crossings."""
    junction.generator = None


# In the order in which a derivation tries them. None makes work for an earlier one, so one sweep of each is enough.
_YANKING = _find_swap, _find_yank
_FUSING = *_YANKING, _find_loop, _find_fusion, _find_unit


def possible_moves(sheet: Sheet, fuse: bool) -> Iterator[Move]:
    """Yield a move wherever a law applies. The caller may play each before it asks for the next."""
    for find in _FUSING if fuse else _YANKING:
        for port in sheet.dirty:
            if move := find(sheet, port):
                yield move
    yield from _find_scalars(sheet)


def tidy(sheet: Sheet, moves: list[Move], fuse: bool = True) -> list[int]:
    """Play every law that applies, noting each in `moves`, and return the ports that were disturbed."""
    for move in possible_moves(sheet, fuse):
        moves.append(move)
        move.play(sheet.book)
    disturbed, sheet.dirty = sheet.dirty, []
    return disturbed
