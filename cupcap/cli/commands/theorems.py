"""The commands on a theory's file: check and prove."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Exit, Option

import cupcap
from cupcap.cli import options as o
from cupcap.cli.console import INDENT, progress, say, say_json, warn
from cupcap.cli.output.picture_options import PictureOptions
from cupcap.errors import CupcapError, FileError
from cupcap.io.files import is_standard_output, write_file

if TYPE_CHECKING:
    from cupcap.rewrite.rules.rule import Rule
    from cupcap.rewrite.theories.theory import Theory
    from cupcap.rewrite.theories.verdicts import Verdict

_FILE_HELP = "A rule file, a .chyp file, or the name of a shipped theory, such as hopf."


@dataclass(frozen=True)
class VerdictOutput:
    """The group of options that say how verdicts are shown."""

    look: PictureOptions
    steps: Annotated[bool, Option("--steps", help="Print each proof.")] = False
    picture: Annotated[
        Path | None,
        Option(
            "--draw", metavar="FILE", help="Draw the proofs as .svg, .pdf, .tikz, .html and so on, a file for each."
        ),
    ] = None
    only: Annotated[str | None, Option("--theorem", metavar="NAME", help="Draw only this theorem's proof.")] = None
    as_json: o.JsonOption = False

    def prepare(self, theory: Theory) -> None:
        """Before any work, refuse a picture that could not be made."""
        if self.only and not self.picture:
            raise BadParameter("--theorem needs --draw.")
        if self.only and self.only not in (theorem.name for theorem in theory.theorems):
            raise BadParameter(f'{theory.name} has no theorem named "{self.only}".')
        if self.picture:
            from cupcap.render.drawing import exporter
            from cupcap.render.styles import read_styles

            read_styles(theory.styles)
            o.check_output(self.picture, *_files_of(theory))
            exporter(self.picture.suffix or self.picture.name)

    def show(self, theory: Theory, verdict: Verdict) -> None:
        """Print one verdict."""
        written = theory.write_steps(verdict) if verdict.holds and (self.steps or self.as_json) else None
        if self.as_json:
            fields = {name: getattr(verdict, name) for name in ("name", "holds", "status", "line", "reason", "options")}
            say_json(fields | {"file": theory.name, "proof": written})
        else:
            say(verdict)
            if written:
                say("\n".join(INDENT + line for line in written.split("\n")[1:]))

    def conclude(self, theory: Theory, verdicts: list[Verdict]) -> bool:
        """Draw, sum up, and say whether every theorem holds."""
        self._draw(theory, verdicts)
        held = sum(verdict.holds for verdict in verdicts)
        summary = f"{held:,} of {len(verdicts):,} theorems proved" if verdicts else "no theorems"
        warn(f"{Path(theory.name).name}: {summary}.")
        return held == len(verdicts)

    def _draw(self, theory: Theory, verdicts: list[Verdict]) -> None:
        wanted = [verdict for verdict in verdicts if self.only in (None, verdict.name)]
        for number, verdict in enumerate(wanted, 1):
            if self.picture and verdict.proof is not None:
                label = re.sub(r"[^\w.-]+", "_", verdict.name)[:80]
                path = self.picture.with_stem(f"{self.picture.stem}-{number}-{label}") if wanted[1:] else self.picture
                o.check_output(path, *_files_of(theory))
                verdict.proof.draw(path, **self.look.given())


def check(*, files: Annotated[list[Path], Argument(metavar="FILE...", help=_FILE_HELP)], sink: VerdictOutput) -> None:
    """Verify each step of a theory's theorems. The status is 1 unless all of them hold.

    Example: cupcap check hopf --steps
    """
    if sink.picture and files[1:]:
        raise BadParameter("--draw takes the proofs of one file.")
    is_sound = True
    for file in files:
        try:
            theory = cupcap.Theory.load(str(file))
            sink.prepare(theory)
            verdicts = theory.check()
            for verdict in verdicts:
                sink.show(theory, verdict)
            is_sound &= sink.conclude(theory, verdicts)
        except CupcapError as error:
            warn(f"Error: {error}")
            is_sound = False
    raise Exit(0 if is_sound else 1)


def prove(
    *,
    file: Annotated[Path, Argument(metavar="FILE", help=_FILE_HELP)],
    seconds: Annotated[float, Option(help="How long to search for each theorem.")] = 10,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write the file again, with the steps filled in.")
    ] = None,
    sink: VerdictOutput,
) -> None:
    """Search for the missing steps of a theory's theorems. The status is 1 unless all of them hold in the end.

    Example: cupcap prove theory.rules --seconds 30 -o proved.rules
    """
    from cupcap.rewrite.theories.presentation import is_chyp

    if not 0 < seconds < float("inf"):
        raise BadParameter(f"--seconds is a positive number, not {seconds}.")
    is_piped = output is not None and is_standard_output(output)
    if is_piped and sink.as_json:
        raise BadParameter("Standard output can take the file or the JSON, but not both.")
    theory = cupcap.Theory.load(str(file))
    sink.prepare(theory)
    o.check_output(None if is_piped else output, *_files_of(theory))
    if output and output.suffix and is_chyp(output) != is_chyp(theory.name):
        raise BadParameter("The output keeps the syntax of the input, so both names end in .chyp or neither does.")
    if theory.imports and (unproved := theory.unproved_imports):
        warn(f"Note: these imported theorems are not proved, so the search cannot use them: {', '.join(unproved)}")
    with progress("Checking") as update:
        verdicts = theory.prove(
            seconds,
            lambda name, diagrams: update(diagrams, label=f"{name}: diagrams seen"),
            lambda verdict: warn(str(verdict)) if is_piped else sink.show(theory, verdict),
        )
    if output:
        write_file(output, theory.completed(verdicts))
        own = [path for path in _files_of(theory)[1:] if not path.is_relative_to(Path(cupcap.__file__).parent)]
        if own and not is_piped and output.resolve().parent != file.resolve().parent:
            warn(f"Note: {output} looks for its imports beside itself, so it needs copies of them there.")
    elif any(verdict.status == "found" for verdict in verdicts) and not (sink.steps or sink.as_json):
        warn("Note: --steps prints the proofs, and -o FILE saves them.")
    raise Exit(0 if sink.conclude(theory, verdicts) else 1)


def rules_in(file: Path) -> list[Rule]:
    """Return the rules of a file that another command is to apply, which may not leave a theorem unproved."""
    theory = cupcap.Theory.load(str(file))
    for verdict in theory.check():
        if not verdict.holds:
            raise FileError(
                f'{file}, line {verdict.line}: the theorem "{verdict.name}" is not proved, so it is no rule. See'
                ' cupcap check, or start it with "rule" to assume it.'
            )
    if not theory.rules:
        raise FileError(f'{file} has no rules. Write one on a line, like "compose: f >> g = h".')
    return theory.rules


def _files_of(theory: Theory) -> list[Path]:
    return [Path(name) for name in (theory.name, *theory.imports)]
