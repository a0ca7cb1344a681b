"""Which diagrams of a derivation are shown: its steps grouped as a person would tell them, or any that are chosen."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from itertools import groupby, pairwise
from operator import index
from typing import TYPE_CHECKING, Any, NamedTuple

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.traversal import nested
from cupcap.errors import DiagramError
from cupcap.render.layout.outlines import as_wire, has_words
from cupcap.render.stages.straightening import straightened

if TYPE_CHECKING:
    from cupcap.rewrite.derivation import Changes, Step

Choice = str | slice | Sequence[int]
"""`"grouped"`, `"all"`, or the numbers of some diagrams. Diagram 0 is the start, and diagram k follows step k."""

_YANKING = frozenset({"swap", "yank", "loop"})
_LAWS = _YANKING | {"fuse", "unit", "scalars"}
_MOST_NAMES = 3
# A group is followed step by step, to see what it changes, only while its steps times its nodes are fewer than this.
_EFFORT = 200_000


class Stage(NamedTuple):
    """A diagram, and how the next follows from it."""

    diagram: Diagram
    sign: str = "="
    note: str = ""
    step: str = ""
    """The same at more length."""
    changes: Changes | None = None
    kept: Mapping[int, int] = {}
    """For the nodes of the next diagram, their numbers in this one, as far as that is known."""


def told(start: Diagram, steps: Sequence[Step], choice: Choice) -> list[Stage]:
    """Return the stages of steps that follow one another."""

    def stages(stops: Sequence[int]) -> list[Stage]:
        diagrams = (steps[at - 1].diagram if at else start for at in stops)
        # The steps are played once, in order, since going back means playing them again.
        return [*(_stage(next(diagrams), steps[a:b]) for a, b in pairwise(stops)), Stage(next(diagrams))]

    if choice != "grouped":
        return stages(_chosen(choice, len(steps)))
    stops, midway = _groups(steps)
    made = stages(stops)
    for at, stop in enumerate(stops):
        if stop in midway:
            made[at - 1 : at + 1] = _straight(*made[at - 1 : at + 1])
    shown = made[:1]
    for (stage, following), stop in zip(pairwise(made), stops, strict=False):
        is_seen = not _is_law(steps[stop]) or _sight(stage.diagram) != _sight(following.diagram)
        if is_seen or (len(shown) == 1 and following is made[-1]):
            shown.append(following)
        elif len(shown) == 1:
            shown[0] = shown[0]._replace(note=following.note, step=following.step, changes=None, kept={})
        else:
            shown[-2:] = shown[-2]._replace(kept={}), following
    return shown


def listed(steps: Sequence[Step], choice: Choice) -> list[Stage]:
    """Return the stages of any steps. Where one does not go on from the last, dots stand for those between."""
    breaks = [at for at in range(1, len(steps)) if steps[at].before != steps[at - 1].diagram]
    if breaks and not isinstance(choice, str):
        raise DiagramError("These steps do not follow one another, so their diagrams have no numbers to choose by.")
    stages: list[Stage] = []
    for first, last in pairwise([0, *breaks, len(steps)]):
        *before, end = told(steps[first].before, steps[first:last], choice)
        stages += *before, end._replace(note="…", step="…") if last < len(steps) else end
    return stages


def _chosen(choice: Choice, count: int) -> list[int]:
    numbers = range(count + 1)
    if isinstance(choice, str):
        return list(numbers)
    try:
        stops = sorted(numbers[choice] if isinstance(choice, slice) else {numbers[index(at)] for at in choice})
    except (IndexError, TypeError, ValueError):
        stops = []
    if not stops:
        raise DiagramError(f"steps={choice!r} is no choice among this derivation's diagrams, which are 0 to {count}.")
    return stops


def _groups(steps: Sequence[Step]) -> tuple[list[int], set[int]]:
    """Return where the groups start and end, and which of those places are between yanking and fusing.

    Each use of a rule stands alone. A run of laws is all its yanking, and then the rest.
    """
    stops, midway = {0}, set()
    for is_law, run in groupby(range(len(steps)), lambda at: _is_law(steps[at])):
        numbers = list(run)
        stops.update([numbers[-1] + 1] if is_law else [at + 1 for at in numbers])
        fusing = next((at for at in numbers if is_law and steps[at].rule not in _YANKING), numbers[0])
        if any(step.rule == "yank" for step in steps[numbers[0] : fusing]):
            midway.add(fusing)
    return sorted(stops | midway), midway


def _straight(before: Stage, stage: Stage) -> tuple[Stage, Stage]:
    """Straighten a stage's diagram, and renumber what the two stages say of its nodes."""
    diagram, old = straightened(stage.diagram)
    new, changes = {was: at for at, was in old.items()}, stage.changes or {}
    return before._replace(
        kept={at: before.kept[was] for at, was in old.items() if was in before.kept}
    ), stage._replace(
        diagram=diagram,
        changes={new[at]: inner for at, inner in changes.items() if at in new},
        kept={at: new[was] for at, was in stage.kept.items() if was in new},
    )


def _is_law(step: Step) -> bool:
    return step.rule in _LAWS and getattr(step, "equation", None) is None


def _sight(diagram: Diagram) -> Counter[Hashable]:
    """Count what a reader sees, other than crossings."""
    is_sentence = has_words(diagram.net)
    seen = Counter[Hashable](
        as_wire(node, is_sentence)
        or (node.outline if node.depth or node.wires_as in ("joined", "crossed") else node.key)
        for node in nested(diagram)
    )
    del seen["swap"], seen["through"]
    return seen


def _note(steps: Sequence[Step]) -> str:
    """Name the rules. Tidying goes without saying beside anything else."""
    names = list(dict.fromkeys(step.rule for step in steps))
    names = [name for name in names if name not in ("swap", "unit", "loop")] or names
    return ", ".join(names) if len(names) <= _MOST_NAMES else f"{len(steps):,} steps"


def _stage(diagram: Diagram, steps: Sequence[Step]) -> Stage:
    """Follow each node through the steps, to find which of them change."""
    note = _note(steps)
    if len(steps) == 1:
        return Stage(diagram, "=", note, str(steps[0]), steps[0].nested_changes, steps[0].kept)
    text = f"{note}: {len(steps):,} steps"
    if len(steps) * len(diagram.net.nodes) > _EFFORT:
        return Stage(diagram, "=", note, text)
    origins = {at: at for at in range(len(diagram.net.nodes))}
    changes: dict[int, Any] = {}
    for step in steps:
        for at, inner in step.nested_changes.items():
            if at in origins:
                # A sum or a frame that changes within more than once is marked as a whole.
                changes[origins[at]] = {} if origins[at] in changes else inner
        origins = {new: origins[old] for new, old in step.kept.items() if old in origins}
    return Stage(diagram, "=", note, text, changes, origins)
