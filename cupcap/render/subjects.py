"""The scene of each kind of thing that can be drawn."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.types import peer_of
from cupcap.errors import DiagramError
from cupcap.render.scenes import Scene, equation, refuse_large, staged
from cupcap.render.settings import Options
from cupcap.render.stages.telling import Stage, listed, told

if TYPE_CHECKING:
    from cupcap.rewrite.derivation import Derivation


def scene_of(thing: object) -> Scene:
    """Return the scene of a diagram, a derivation, some steps, a rule or a plan."""
    if isinstance(thing, Diagram):
        return equation([thing])
    from cupcap.rewrite.derivation import Derivation, Step
    from cupcap.rewrite.rules.rule import Rule

    styles = getattr(thing, "styles", None)
    if isinstance(thing, Rule):
        return equation([thing.lhs, thing.rhs], ["="], [thing.name], styles)
    if isinstance(thing, Derivation):
        return staged(partial(_told, thing), "Derivation", styles)
    steps = [thing] if isinstance(thing, Step) else thing
    if isinstance(steps, list | tuple) and steps and all(isinstance(step, Step) for step in steps):
        return staged(lambda options: listed(steps, options.steps or "all"), "Steps", styles)
    from cupcap.backends.contraction.plan import Plan
    from cupcap.render.plots.charts import plan_tree

    if isinstance(thing, Plan):
        return plan_tree(thing)
    advice = " Parse the text first." if isinstance(thing, str) else ""
    if peer_of(type(thing)):
        require_diagrams("draw", thing)
    raise DiagramError(
        f"A diagram, a derivation, one or more steps, a rule or a plan can be drawn, "
        f"but not a {type(thing).__name__}{' such as this' * isinstance(thing, list | tuple)}.{advice}"
    )


def _told(derivation: Derivation, options: Options) -> list[Stage]:
    """A page or an animation has room for every step."""
    choice = ("all" if options.is_playing else "grouped") if options.steps is None else options.steps
    if isinstance(choice, str):
        frames = len(derivation) if choice == "all" else sum(step.equation is not None for step in derivation)
        refuse_large(frames * min(len(each.net.nodes) for each in (derivation.start, derivation.result)))
    return told(derivation.start, derivation, choice)
