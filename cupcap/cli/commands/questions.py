"""The command that answers English over a file of facts."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Exit, Option

import cupcap
from cupcap.cli.console import say, warn
from cupcap.cli.output.diagram_output import DiagramOutput, sketch
from cupcap.cli.output.picture_options import PictureOptions
from cupcap.errors import CupcapError
from cupcap.io.files import name_of, read_lines

if TYPE_CHECKING:
    from cupcap.semantics.truth.world import Answer

_MOST_WITNESSES = 10


class QuestionInput:
    """The group of options for the facts, and for questions from the arguments, a file or standard input."""

    def __init__(
        self,
        *,
        questions: Annotated[
            list[str] | None,
            Argument(metavar="QUESTION", help="Each in quotes. Or use --input, or standard input.", show_default=False),
        ] = None,
        facts: Annotated[
            Path, Option("--facts", metavar="FILE", help="A table of subjects, verbs and objects.", show_default=False)
        ],
        path: Annotated[Path | None, Option("--input", "-i", metavar="FILE", help="Questions, one a line.")] = None,
    ) -> None:
        if questions and path:
            raise BadParameter("Give either questions or --input.")
        self.questions, self.facts, self.path, self.has_failed = questions, facts, path or "-", False
        if not questions and str(self.path) == "-" and (sys.stdin.isatty() or str(facts) == "-"):
            raise BadParameter('Give a question in quotes, such as "Who owns a donkey?", or --input FILE.')

    def __iter__(self) -> Iterator[tuple[int, str]]:
        if self.questions:
            return enumerate(self.questions, 1)
        return ((line, text.strip()) for line, text in read_lines(str(self.path)) if text.strip())

    def finish(self) -> None:
        """Exit with status 1 if a question was refused."""
        if self.has_failed:
            raise Exit(1)


@dataclass(frozen=True)
class AnswerOptions:
    """The group of options that say which readings are answered, and what is shown of each."""

    logic: Annotated[bool, Option("--logic", help="Show each reading in first-order logic.")] = False
    steps: Annotated[bool, Option("--steps", help="Show the diagram, and derive its normal form.")] = False
    scopes: Annotated[bool, Option("--scopes", help="Answer every reading, in every order of scope.")] = False
    reading: Annotated[
        int | None, Option(metavar="N", min=1, help="Answer the reading that --scopes gives this number.")
    ] = None

    def __post_init__(self) -> None:
        if self.scopes and self.reading:
            raise BadParameter("Give either --scopes or --reading.")


def ask(*, source: QuestionInput, shown: AnswerOptions, look: PictureOptions, sink: DiagramOutput) -> None:
    """Answer statements and questions over a file of facts.

    A row is "Ann own Ned", "Ann sleep" or "Ann be farmer". A statement comes with its witnesses or counterexamples.

    Example: cupcap ask --facts farm.tsv "Every farmer who owns a donkey sleeps." --logic
    """
    from cupcap.grammar.inputs import Item

    world = cupcap.World.load(source.facts)
    with sink.collecting(source):
        for line, text in source:
            try:
                if shown.scopes:
                    for number, answer in enumerate(world.answers(text), 1):
                        _deliver(text, answer, f"{number}. ", shown, look, sink)
                else:
                    _deliver(text, world.answer(text, shown.reading and shown.reading - 1), "", shown, look, sink)
            except CupcapError as error:
                warn(f"Error: {error}" if source.questions else f"{name_of(str(source.path))}, line {line}: {error}")
                sink.skip(Item(line, text, error), error)
                source.has_failed = True
                if not sink.as_json and len(source.questions or "  ") > 1:
                    say("(not answered)")
        if not sink.count:
            raise CupcapError(f"{name_of(str(source.path))} has no questions.")


def _deliver(
    text: str, answer: Answer, label: str, shown: AnswerOptions, look: PictureOptions, sink: DiagramOutput
) -> None:
    from cupcap.cli.output.sections import report, section, step_records

    value = answer.value
    grounds = {"witnesses": sorted(answer.witnesses), "counterexamples": sorted(answer.counterexamples)}
    record: dict[str, object] = {"text": text, "answer": value, **grounds, "logic": answer.logic}
    if isinstance(value, bool):
        names = grounds["witnesses" if value else "counterexamples"]
        noun = ("witness", "witnesses") if value else ("counterexample", "counterexamples")
        line = f"{value} ({noun[len(names) > 1]}: {_listed(names, _MOST_WITNESSES)})" if names else str(value)
    else:
        record |= {"answer": len(value) if answer.counts else sorted(value), "names": sorted(value)}
        line = str(len(value)) if answer.counts else _listed(sorted(value), len(value)) or "(none)"
    lines = [label + line, *([f"  {answer.logic}"] if shown.logic or shown.scopes else [])]
    derivation = cupcap.derive(answer.bare_diagram) if shown.steps else None
    if derivation is not None:
        record["steps"] = step_records(derivation)
        steps = [section("Steps", str(derivation)), section("Normal form", sketch(derivation.result))]
        lines.append(report(section("Diagram", sketch(answer.bare_diagram)), *(steps if len(derivation) else ())))
    thing = answer.bare_diagram if derivation is None else derivation
    sink.add(answer.bare_diagram, None, lambda: cupcap.draw(thing, **look.given()), **record)
    if not sink.as_json:
        say("\n".join(lines))


def _listed(names: list[str], most: int) -> str:
    return ", ".join(names[:most]) + (f", and {len(names) - most:,} more" if len(names) > most else "")
