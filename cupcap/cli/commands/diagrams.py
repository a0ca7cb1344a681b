"""The commands that give diagrams: parse, draw and simplify."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from itertools import islice, starmap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import cupcap
from cupcap.cli import options as o
from cupcap.cli.commands.theorems import rules_in
from cupcap.cli.input import SentenceInput
from cupcap.cli.output.diagram_output import DiagramOutput, record_of, sketch, terminal_width
from cupcap.cli.output.picture_options import PictureOptions
from cupcap.cli.piped import SHOWN, source_fields

if TYPE_CHECKING:
    from cupcap.diagrams.diagram import Diagram
    from cupcap.grammar.inputs import Item
    from cupcap.render.drawing import Drawing

StepsOption = Annotated[bool, Option("--steps", help="Show the steps to the normal form.")]


def parse(
    *,
    source: SentenceInput,
    setup: o.GrammarOptions,
    target: Annotated[
        str | None, Option(metavar="TYPE", help="The type to reduce to. By default s, or failing that n.")
    ] = None,
    readings: Annotated[int, Option(min=1, help="Show up to this many readings of each sentence.")] = 1,
    sink: DiagramOutput,
) -> None:
    """Give each word's type, the reduction, and who does what.

    Example: cupcap parse "kids play games in parks" --readings 2
    """

    def handle(item: Item, found: list[_Reading]) -> None:
        for shown, record, diagram in found:
            sink.deliver(shown, record, None if diagram is None else diagram.draw())

    with sink.collecting(source):
        wanted = not sink.as_json, sink.is_recorded, sink.is_drawn
        describe = partial(_readings, setup, target, readings, *wanted)
        if sink.is_drawn:
            source.each(lambda item, best: handle(item, describe(item, best)), sink.skip, target)
        else:
            source.each(handle, sink.skip, target, prepare=describe)


_Reading = tuple[str | None, str | None, "Diagram | None"]


def _readings(
    setup: o.GrammarOptions,
    target: str | None,
    most: int,
    as_text: bool,
    as_json: bool,
    as_diagram: bool,
    item: Item,
    best: Diagram,
) -> list[_Reading]:
    """Give each reading of a sentence in the forms that are wanted."""
    from cupcap.cli.output.sections import grammar, report, section
    from cupcap.grammar.parsing import unused_pins

    def described(number: int, diagram: Diagram) -> _Reading:
        triples, text = cupcap.triples(diagram), None
        if as_text:
            title = item.text + (f"  (reading {number})" if most > 1 else "")
            roles = "\n".join(", ".join(word or "–" for word in triple) for triple in triples)
            text = report(title, grammar(diagram, setup.lexicon), section("Subject, verb, object", roles))
        record = record_of(diagram, text=item.text, triples=triples) if as_json else None
        return text, record, diagram if as_diagram else None

    found: Iterable[Diagram] = [best]
    if most > 1 and isinstance(item.value, str):
        pins = {word: types for word, types in (setup.pin or {}).items() if not unused_pins([word], [best])}
        found = islice(cupcap.parses(item.value, setup.lexicon, target, pins), most)
    return [*starmap(described, enumerate(found, 1))]


def draw(
    *,
    source: SentenceInput,
    setup: o.Setup,
    normal: Annotated[bool, Option("--normal", help="Draw the normal form.")] = False,
    steps: StepsOption = False,
    separate: o.SeparateOption = None,
    formula: Annotated[bool, Option("--formula", help="Write the formula beneath.")] = False,
    look: PictureOptions,
    sink: DiagramOutput,
) -> None:
    """Draw sentences, in the terminal or to a file. With --composition, words show their inner wiring.

    Example: cupcap draw "happy kids play games" -c copy-subject --steps --width 345 -o steps.tikz
    """
    from cupcap.render.calls import draw_separation

    source.evaluates = False
    names, steps = o.split_words(separate), steps or look.frames is not None

    def handle(item: Item, parsed: Diagram) -> None:
        whole = setup.expand(parsed)
        origin = source_fields(setup, parsed, whole) if sink.is_recorded else {}
        if normal and not steps:
            whole = cupcap.normalize(whole)
        diagram = cupcap.separate(whole, names) if names else whole

        def drawing(width: int | None = None) -> Drawing | None:
            if names and not steps:
                return draw_separation(whole, names=names, **look.given(width=width))
            sentence = parsed if steps and not names and whole != parsed and not look.picks else None
            shown = cupcap.derive(diagram) if steps else diagram
            return cupcap.draw(shown, **look.given(formula=formula, width=width, sentence=sentence))

        sink.add(
            diagram, None if sink.output else lambda: str(drawing(terminal_width())), drawing, text=item.text, **origin
        )

    with sink.collecting(source):
        source.each(handle, sink.skip)


def simplify(
    *,
    source: SentenceInput,
    setup: o.Setup,
    steps: StepsOption = False,
    rules: Annotated[Path | None, Option(metavar="FILE", help="A file of your own rules, to apply as well.")] = None,
    fuse: Annotated[bool, Option(help="Fuse spiders, or only yank.")] = True,
    look: PictureOptions,
    sink: DiagramOutput,
) -> None:
    """Yank and fuse a sentence, or a diagram's JSON, to its normal form.

    A sentence is first expanded, by copy-subject unless --composition or --rules is given.

    Example: cupcap simplify "kids play games" --steps
    """
    from cupcap.cli.output.sections import report, section, step_records
    from cupcap.semantics.composing.expanded import expanders, marked

    source.evaluates = False
    own, steps = rules_in(rules) if rules else [], steps or look.frames is not None
    styles = cupcap.Theory.load(str(rules)).styles if rules and sink.output else {}

    def handle(item: Item, parsed: Diagram) -> None:
        is_sentence = bool(source.sentences) or source.format != "json"
        start = setup.expand(parsed, SHOWN if is_sentence and not own else None)
        derivation = cupcap.derive(start, own, fuse=fuse) if steps else None
        normal = cupcap.normalize(start, own, fuse=fuse) if derivation is None else derivation.result
        if own and (composition := min(expanders(start), default=None)):
            normal = marked(normal, composition)

        def text() -> str:
            before = [] if derivation is None else [section("Start", sketch(start)), section("Steps", str(derivation))]
            after = section("Normal form", report(sketch(normal), str(normal)))
            return report(item.text, *before, after, section("Formula", cupcap.formula(normal)))

        listed = {} if derivation is None else {"steps": step_records(derivation)}
        origin = source_fields(setup, parsed, start) if sink.is_recorded else {}
        shown = normal if derivation is None else derivation
        options = look.given(styles=styles, sentence=parsed if steps and start != parsed and not look.picks else None)
        sink.add(normal, text, lambda: cupcap.draw(shown, **options), text=item.text, **listed, **origin)

    with sink.collecting(source):
        source.each(handle, sink.skip)
