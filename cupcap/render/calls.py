"""The calls that draw, and the scene of each kind of thing that they take."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.types import peer_of
from cupcap.errors import DiagramError, LimitError
from cupcap.io.files import StrPath
from cupcap.render.drawing import Drawing, deliver
from cupcap.render.scenes import Scene, equation, refuse_large, staged
from cupcap.render.settings import Options
from cupcap.render.stages.choosing import Stage, listed, told

if TYPE_CHECKING:
    from cupcap.backends.contraction.plan import Plan
    from cupcap.rewrite.derivation import Derivation, Step
    from cupcap.rewrite.rules.rule import Rule
    from cupcap.rewrite.separation.factors import Cut
    from cupcap.rewrite.separation.separate import Names

    Thing = Diagram | Derivation | Step | Sequence[Step] | Rule | Plan


def draw(thing: Thing, path: StrPath | None = None, **options: Any) -> Drawing | None:
    """Draw a diagram, a derivation, some of its steps, a rule or a plan, in the format that a suffix names.

    The formats are `.svg .png .pdf .tikz .tex .txt .html` and `.gif`, or give matplotlib axes as `ax`. With neither a
    path nor axes, return a `Drawing`, which shows itself. The options are:

    - `width`: the most points, or for text columns. What is wider is tightened, set smaller and then folded.
    - `height`: the most points on a page of PDF or in a piece of TikZ.
    - `direction`: `"down"`, `"up"` or `"right"`.
    - `steps`: which diagrams of a derivation to show: `"grouped"`, `"all"`, a slice or a list of numbers.
    - `sentence`: the diagram that was expanded, to show first.
    - `highlight`: `False` leaves unmarked what is about to change.
    - `styles`: the `shape`, `fill`, `label` or `marks` of some boxes or colours, and the `wire` of some types.
    - `theme`: `"print"`, `"colour"` or `"dark"`.
    - `labels`: other text for some boxes or names.
    - `math`: set what is between dollars in a label as mathematics.
    - `types`: `False` leaves the wires unlabelled.
    - `shade`: grey the closed parts and shade the rest. It is on where words are separated.
    - `formula`: write the linear algebra beneath.
    - `dialect`: `"tikzit"` writes a `.tikz` file that TikZiT can edit, with its style file.
    - `dpi`: the resolution of PNG and GIF.

    >>> from cupcap import Box, Ty
    >>> f = Box("f", Ty("n"), Ty("s"))
    >>> draw(f, "f.svg", theme="colour")
    """
    return deliver(scene_of(thing), path, options)


def draw_equation(
    diagrams: Iterable[Diagram],
    path: StrPath | None = None,
    signs: str | Sequence[str] = "=",
    notes: str | Sequence[str] = "",
    **options: Any,
) -> Drawing | None:
    """Draw diagrams side by side. `signs` and the `notes` over them are one text for all gaps, or one for each.

    >>> from cupcap import Cap, Cup, Id, Ty
    >>> n = Ty("n")
    >>> draw_equation([n @ Cap(n.r, n) >> Cup(n, n.r) @ n, Id(n)], "snake.tikz", notes="yank")
    """
    if not isinstance(diagrams, Iterable) or not (diagrams := list(diagrams)):
        raise DiagramError("An equation needs a list of one or more diagrams.")
    require_diagrams("An equation", *diagrams)
    gaps = len(diagrams) - 1
    between = [[texts] * gaps if isinstance(texts, str) else texts for texts in (signs, notes)]
    for texts in between:
        if not isinstance(texts, Sequence) or len(texts) != gaps or not all(isinstance(each, str) for each in texts):
            raise DiagramError(f"Signs and notes are one text, or a list of {gaps}, one for each gap, not {texts!r}.")
    return deliver(equation(diagrams, *between), path, options)


def draw_separation(
    diagram: Diagram, path: StrPath | None = None, names: Names = None, cut: Cut = None, rank: int = 1, **options: Any
) -> Drawing | None:
    """Draw a diagram before and after `separate`, with the formulas beneath.

    >>> from cupcap import Cup, Ty, Word
    >>> n, s = Ty("n"), Ty("s")
    >>> draw_separation(Word("owls", n) @ Word("hoot", n.r @ s) >> Cup(n, n.r) @ s, "separable.pdf")
    """
    from cupcap.rewrite.separation.separate import separate

    both = [diagram, separate(diagram, names, cut, rank)]
    return draw_equation(both, path, "≈", "separate" if rank == 1 else f"rank {rank}", **{"formula": True, **options})


def draw_spectrum(tensor: Any, path: StrPath | None = None, cut: Cut = 1, **options: Any) -> Drawing | None:
    """Plot a tensor's Schmidt coefficients across a cut of its legs.

    >>> draw_spectrum([[3, 0], [0, 1]], "spectrum.svg")
    """
    from cupcap.backends.entanglement import Spectrum, schmidt
    from cupcap.render.plots.charts import spectrum_bars

    return deliver(spectrum_bars(tensor if isinstance(tensor, Spectrum) else schmidt(tensor, cut)), path, options)


def text_picture(thing: Thing, width: int | None = None, **options: Any) -> str:
    """Return the picture as Unicode text. One wider than `width` columns comes in parts, one under another.

    >>> from cupcap import Spider, Ty
    >>> print(text_picture(Spider(Ty("n"), 2, 1), types=False))
    │   │
    ╰─●─╯
      │
    """
    return repr(Drawing(scene_of(thing), Options.of({"width": width, **options})))


def notebook_svg(thing: Thing) -> str | None:
    """Return the SVG that Jupyter shows, or nothing for a thing too large to draw, which then shows as text.

    >>> from cupcap import Id, Ty
    >>> notebook_svg(Id(Ty("n")))[:4]
    '<svg'
    """
    try:
        return Drawing(scene_of(thing), Options())._repr_svg_()
    except LimitError:
        return None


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
