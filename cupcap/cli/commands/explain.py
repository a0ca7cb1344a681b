"""The command that follows a sentence all the way from its words to its vector."""

from __future__ import annotations

from collections import deque
from typing import TYPE_CHECKING, Annotated

from typer import Option

from cupcap.cli import options as o
from cupcap.cli.console import say, say_json, warn_of_guesses
from cupcap.cli.input import SentenceInput
from cupcap.cli.output.diagram_output import DiagramOutput
from cupcap.cli.output.picture_options import PictureOptions

if TYPE_CHECKING:
    from cupcap.diagrams.diagram import Diagram
    from cupcap.grammar.inputs import Item


def explain(
    *,
    source: SentenceInput,
    setup: o.Setup,
    separate: o.SeparateOption = None,
    full: Annotated[bool, Option("--full", help="Show every wiring and every step of the default, too.")] = False,
    look: PictureOptions,
    sink: DiagramOutput,
) -> None:
    """Follow a sentence from its words to its vector.

    It gives the types, wiring, steps, normal form, formula, einsum and vector. Two sentences are also compared, word
    against word.

    Example: cupcap explain "happy kids play games" -o sentence.svg
    """
    from cupcap.cli.output.explanation import Explanation, comparison, contributions

    pair: deque[Explanation] = deque(maxlen=2)

    def handle(item: Item, diagram: Diagram) -> None:
        explanation = Explanation(diagram, setup, o.split_words(separate), full or sink.as_json)
        warn_of_guesses(explanation.guessed)
        record = explanation.record() if sink.as_json else {}
        sink.add(
            diagram, lambda: explanation.report(item.text), lambda: explanation.drawing(look), text=item.text, **record
        )
        pair.append(explanation)

    with sink.collecting(source):
        source.each(handle, sink.skip)
        if len(pair) == sink.count == 2:
            record, text = comparison(*pair)
            if sink.as_json:
                say_json(record)
            else:
                say("\n" + text)
            if sink.is_drawn and (table := contributions(*pair)):
                sink.keep_beside(table.draw(theme=look.theme, width=look.width), "contributions")
