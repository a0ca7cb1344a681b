"""The commands that rerun the 2014 paper: experiment and entanglement."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Exit, Option

from cupcap.cli import options as o
from cupcap.cli.console import progress, warn
from cupcap.cli.output import report_output as r

if TYPE_CHECKING:
    from cupcap.semantics.models.model import Model

BUILT_IN = Path("built-in")


def experiment(
    *,
    ratings: Annotated[
        list[Path],
        Argument(metavar="RATINGS", help="Rated pairs: two sentences and a number, or a published set's layout."),
    ],
    composition: Annotated[
        list[str] | None,
        Option(
            "--composition", "-c", metavar="NAME", help="A row, or 'all'. Repeatable. By default, the paper's rows."
        ),
    ] = None,
    against: Annotated[
        str | None, Option("--against", metavar="COMPOSITION", help="Give each row's lead over this one.")
    ] = None,
    bootstrap: r.BootstrapOptions,
    setup: o.ModelOptions,
    sink: r.ReportOutput,
) -> None:
    """Score each composition against people's ratings, as in Tables 2 to 4 of the 2014 paper.

    Example: cupcap experiment GS2011.txt -o table.tex
    """
    from cupcap.experiments import agreement

    with progress("Compositions") as update:
        report = agreement.experiment(
            [str(path) for path in ratings],
            setup.model,
            r.compositions(composition, "all") or None,
            lexicon=setup.lexicon,
            pin=setup.pin,
            against=o.check_composition(against),
            resamples=bootstrap.resamples,
            seed=bootstrap.seed,
            progress=update,
        )
    rows = [row for row in report.records() if row["composition"] != agreement.PEOPLE]
    if rows and not any(row["scored"] for row in rows):
        warn(f"Error: nothing could be scored. The first cause: {rows[0]['error']}")
        raise Exit(1)
    sink.give(report)


def entanglement(
    *,
    words: Annotated[
        list[str] | None,
        Argument(metavar="WORD", help="Verbs or adjectives. With none, the whole model.", show_default=False),
    ] = None,
    input: Annotated[Path | None, Option("--input", "-i", metavar="FILE", help="A file of words.")] = None,
    ratings: Annotated[
        list[Path] | None,
        Option("--ratings", metavar="FILE", help="Take the verbs of a file of ratings. May be repeated."),
    ] = None,
    tensor: Annotated[
        list[str] | None,
        Option(
            "--tensor",
            "-t",
            metavar="KIND",
            help="eq13, inflated, arguments, regression or skipgram. By default, all of them.",
        ),
    ] = None,
    mean: Annotated[
        bool | None,
        Option("--mean/--each", help="Means over the words, as for a whole model or ratings; or a row for each."),
    ] = None,
    least: Annotated[
        int | None,
        Option("--least", min=1, help="Leave out tensors of fewer examples. For a whole model, 10 by default."),
    ] = None,
    model: Annotated[
        list[Path] | None,
        Option("--model", metavar="DIR", help="A folder that 'cupcap build' made, or 'built-in'. May be repeated."),
    ] = None,
    vectors: Annotated[
        list[Path] | None, Option("--vectors", metavar="FILE", help="Word vectors, as another space. May be repeated.")
    ] = None,
    triples: Annotated[
        list[Path] | None,
        Option("--triples", metavar="FILE", help="One file of triples for all the --vectors, or one for each."),
    ] = None,
    theme: o.ThemeOption = "print",
    sink: r.PlotOutput,
) -> None:
    """Measure how near words' tensors are to separable: the cosine with rank 1, the entropy and the spectrum.

    Example: cupcap entanglement play draw red -o spectra.svg
    """
    from cupcap.experiments import spectra, survey

    spaces, asked = _spaces(model or [], vectors or [], triples or []), _words(words, input, ratings)
    with progress("Words") as update:
        report = survey.entanglement(
            asked,
            spaces if len(spaces) > 1 else next(iter(spaces.values()), None),
            o.split_words(tensor) or spectra.TENSORS,
            mean=True if ratings and mean is None else mean,
            least=least,
            progress=update,
        )
    for picture in sink.pictures:
        report.draw(picture, theme=theme)
    sink.give(report)
    if report.missing:
        warn(f"{'Error' if words else 'Note'}: there is no such tensor for {', '.join(report.missing)}.")
        raise Exit(bool(words))


def _spaces(folders: list[Path], vectors: list[Path], triples: list[Path]) -> dict[str, Model]:
    from cupcap.semantics.models.model import Model

    if len(triples) not in (min(len(vectors), 1), len(vectors)):
        raise BadParameter("--vectors need one --triples for them all, or one for each.")
    spaces = {str(path): Model.load(None if path == BUILT_IN and not path.exists() else path) for path in folders}
    for words, uses in zip(vectors, triples * len(vectors), strict=False):
        spaces[f"{words} with {uses}" if vectors.count(words) > 1 else str(words)] = Model.from_files(words, uses)
    short = {Path(name).name: space for name, space in spaces.items()}
    return short if len(short) == len(spaces) and len(set(vectors)) == len(vectors) and all(short) else spaces


def _words(given: list[str] | None, path: Path | None, ratings: list[Path] | None) -> list[str] | None:
    import unicodedata

    from cupcap.experiments.ratings import read_verbs
    from cupcap.io.files import read_lines

    if not (given or path or ratings):
        return None
    lines = [unicodedata.normalize("NFC", text) for text in given or ()]
    lines += [line for _, line in read_lines(str(path))] if path else []
    return o.split_words(lines) + [verb for file in ratings or () for verb in read_verbs(str(file))]
