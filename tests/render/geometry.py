"""Checks on a picture that use only its coordinates."""

from collections import Counter
from itertools import combinations, pairwise

import numpy as np
from scipy.spatial import KDTree

SOLID = ("box", "state", "effect", "scalar", "loop")


def polyline(wire):
    points = [wire.points[0]]
    t = np.linspace(0, 1, 9)[1:, None]
    for a, b, c, d in wire.curves():
        if (b, c) == (a, d):
            points.append(d)
        else:
            points += list((1 - t) ** 3 * a + 3 * t * (1 - t) ** 2 * b + 3 * t**2 * (1 - t) * c + t**3 * d)
    return np.array(points, float)


def segments(picture):
    """The start and the end of each short straight piece of wire."""
    lines = [polyline(wire) for wire in picture.wires if wire.tone != "changing"]
    return np.array([pair for line in lines for pair in pairwise(line)]).reshape(-1, 2, 2)


def crossings(picture):
    """Count the places where wires pass over one another, other than at a spider's dot."""
    pieces = segments(picture)
    starts, runs = pieces[:, 0], pieces[:, 1] - pieces[:, 0]

    def cross(u, v):
        return u[..., 0] * v[..., 1] - u[..., 1] * v[..., 0]

    between, turn = starts[None] - starts[:, None], cross(runs[:, None], runs[None])
    with np.errstate(divide="ignore", invalid="ignore"):
        t, u = cross(between, runs[None]) / turn, cross(between, runs[:, None]) / turn
    near = (np.abs(turn) > 1e-9) & (np.abs(t - 0.5) < 0.5 + 1e-6) & (np.abs(u - 0.5) < 0.5 + 1e-6)
    places = []
    for i, j in zip(*np.nonzero(np.triu(near, 2)), strict=True):
        places.append(starts[i] + t[i, j] * runs[i])
    known = [((s.left + s.right) / 2, (s.top + s.bottom) / 2) for s in picture.shapes if s.kind == "spider"]
    known += [wire.points[0] for wire in picture.wires if wire.points[0] == wire.points[-1]]
    count = 0
    for place in places:
        if all(np.hypot(*(place - other)) > 1 for other in known):
            known.append(place)
            count += 1
    return count


def bounds(label):
    half = 3.5 if label.kind == "tag" else min(0.55 * label.size, 5.5)
    return label.left + 0.5, label.y - half, label.right - 0.5, label.y + half


def meet(a, b):
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def holds(outer, inner):
    return outer[0] <= inner[0] and outer[1] <= inner[1] and inner[2] <= outer[2] and inner[3] <= outer[3]


def faults(picture):
    """List whatever overlaps, sticks out, or ends in mid-air."""
    found = []
    solids = [shape for shape in picture.shapes if shape.kind in (*SOLID, "spider")]
    frames = [shape for shape in picture.shapes if shape.kind in ("outline", "sum", "frame", "hole")]
    labels = [bounds(label) for label in picture.labels]
    everything = [shape[1:5] for shape in solids + frames] + labels
    found += [("outside", box) for box in everything if not holds((0, 0, picture.width, picture.height), box)]
    found += [("shapes overlap", a, b) for a, b in combinations(solids, 2) if meet(a[1:5], b[1:5])]
    found += [("labels overlap", a, b) for a, b in combinations(labels, 2) if meet(a, b)]
    for shape in solids + frames:
        others = everything if shape in frames else labels
        inside = shape.kind not in ("state", "effect", "spider") or shape.colour
        for box in others:
            if meet(shape[1:5], box) and not ((inside and holds(shape[1:5], box)) or holds(box, shape[1:5])):
                found.append(("cuts", shape, box))
    pieces = segments(picture)
    t = np.linspace(0, 1, 60)[:, None, None]
    x, y = (pieces[:, 0] * (1 - t) + pieces[:, 1] * t).reshape(-1, 2).T
    widened = [(s.left - 2, s.top + 0.1, s.right + 2, s.bottom - 0.1) for s in solids if s.kind != "spider"]
    # A disc hides the ends of its own legs.
    written = [bounds(label) for label in picture.labels if label.kind != "phase"]
    for left, top, right, bottom in widened + written:
        if ((left < x) & (x < right) & (top < y) & (y < bottom)).any():
            found.append(("wire runs through", (left, top, right, bottom)))
    return found


def strays(picture):
    """List the coloured spiders that a wire passes under, without ending at them."""
    found = []
    t = np.linspace(0, 1, 30)[:, None, None]
    for shape in (shape for shape in picture.shapes if shape.colour):
        centre = (shape.left + shape.right) / 2, (shape.top + shape.bottom) / 2
        for wire in picture.wires:
            if centre not in (wire.points[0], wire.points[-1]) and len(line := polyline(wire)) > 1:
                x, y = (line[:-1] * (1 - t) + line[1:] * t).reshape(-1, 2).T
                if ((shape.left < x) & (x < shape.right) & (shape.top < y) & (y < shape.bottom)).any():
                    found.append(shape)
    return found


def legs(picture, shape):
    """The x of the wires that end on a shape's top edge, and of those on its bottom edge."""
    ends = [end for wire in picture.wires if wire.tone != "changing" for end in (wire.points[0], wire.points[-1])]
    edges = {"state": (None, shape.bottom), "effect": (shape.top, None)}.get(shape.kind, (shape.top, shape.bottom))
    return [sorted(x for x, y in ends if y == edge and shape.left < x < shape.right) for edge in edges]


def trail(wire):
    """Points half a point apart along a wire, and its direction at each."""
    line = polyline(wire)
    along = np.r_[0, np.cumsum(np.hypot(*np.diff(line, axis=0).T))]
    at = np.linspace(0, along[-1], max(int(2 * along[-1]), 2))
    points = np.c_[np.interp(at, along, line[:, 0]), np.interp(at, along, line[:, 1])]
    runs = np.gradient(points, axis=0)
    return points, runs / np.maximum(np.hypot(*runs.T), 1e-9)[:, None]


def ambiguities(picture):
    """List the places where wires look joined but are not.

    Wires may come within 2 points of each other only as they reach a dot where both end, or where they cross at 30
    degrees or more, clear of any third wire. No wire may pass within a point of a dot that it does not end at.
    """
    wires = [wire for wire in picture.wires if wire.tone in ("", "closed") and len(wire.points) > 1]
    if not wires:
        return []
    trails = [trail(wire) for wire in wires]
    points, runs = (np.concatenate(each) for each in zip(*trails, strict=True))
    owner = np.repeat(np.arange(len(wires)), [len(each) for each, _ in trails])
    tree, found, excused = KDTree(points), [], np.zeros(len(points), bool)
    for dot in (shape for shape in picture.shapes if shape.kind == "spider"):
        radius = max(dot.right - dot.left, dot.bottom - dot.top) / 2
        own = [at for at, wire in enumerate(wires) if dot.centre in (wire.points[0], wire.points[-1])]
        if not np.isin(owner[tree.query_ball_point(dot.centre, radius + 1)], own).all():
            found.append(("passes a dot", dot.centre))
        near = np.array(tree.query_ball_point(dot.centre, radius + 4 + 2 * len(own)), int)
        excused[near[np.isin(owner[near], own)]] = True
    a, b = tree.query_pairs(2, output_type="ndarray").T
    # Wires that meet end to end are one.
    ends = KDTree([end for wire in wires for end in (wire.points[0], wire.points[-1])])
    joints = [ends.data[i] for i, _ in ends.query_pairs(0.01)]
    for near in tree.query_ball_point(joints, 2.5) if joints else ():
        excused[near] = True
    apart = ((owner[a] != owner[b]) | (abs(a - b) > 12)) & ~(excused[a] & excused[b])
    a, b = a[apart], b[apart]
    sines = abs(runs[a, 0] * runs[b, 1] - runs[a, 1] * runs[b, 0])
    found += [("touch", tuple(place)) for place in points[a[sines < 0.5]][:1].round()]
    close = a[np.hypot(*(points[a] - points[b]).T) < 0.6]
    if len(a):
        far = KDTree(points[close]).query(points[a])[0] > 5 if len(close) else np.ones(len(a), bool)
        found += [("near miss", tuple(place)) for place in points[a[far]][:1].round()]
        crowded = (at for at in close if len({*owner[tree.query_ball_point(points[at], 2)]}) > 2)
        found += [("three cross", tuple(points[at].round())) for at in crowded][:1]
    return found


def detours(picture):
    """List the wires that turn back sideways with no second bend to ask for it, and outputs that hook aside."""
    found = []
    wires = [wire for wire in picture.wires if wire.tone != "changing"]
    bottom = max((y for wire in wires for _, y in wire.points), default=0)
    dots = {shape.centre for shape in picture.shapes if shape.kind == "spider"}
    lines = [points for wire in wires for points in (wire.points, wire.points[::-1])]
    descents = Counter(start for start, *rest in lines if next((y > start[1] for _, y in rest if y != start[1]), False))
    for wire in wires:
        x, y = polyline(wire).T
        if len(wire.nodes) <= 1 and abs(np.diff(x)).sum() - abs(x[-1] - x[0]) > 40:
            found.append(("turns back", wire.points[0]))
        is_only_output = wire.points[0] in dots and y[-1] == bottom and descents[wire.points[0]] == 1
        if is_only_output and not wire.nodes and abs(x[-1] - x[0]) > 20:
            found.append(("hooks", wire.points[0]))
    return found
