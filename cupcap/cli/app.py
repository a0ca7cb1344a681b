"""The table of commands. Their modules import the library only when they run, so that each starts quickly."""

from collections.abc import Callable
from typing import Annotated

from typer import Exit, Option, Typer

from cupcap.cli import build, diagrams, experiments, explain, tasks, vectors
from cupcap.cli.console import say

COMMANDS: dict[str, Callable[..., None]] = {
    "explain": explain.explain,
    "parse": diagrams.parse,
    "draw": diagrams.draw,
    "simplify": diagrams.simplify,
    "eval": vectors.evaluate,
    "similarity": vectors.similarity,
    "build": build.build,
    "export": build.export,
    "entanglement": experiments.entanglement,
    "experiment": experiments.experiment,
    "paraphrase": tasks.paraphrase,
    "disambiguate": tasks.disambiguate,
    "entailment": tasks.entailment,
}

app = Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
for name, command in COMMANDS.items():
    app.command(name)(command)


def _version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"cupcap {version('cupcap')}")
        raise Exit


@app.callback()
def cupcap(version: Annotated[bool, Option("--version", callback=_version, help="Show the version.")] = False) -> None:
    """String diagrams for compositional semantics: draw sentences, simplify them, and evaluate them to vectors.

    Example: cupcap explain "happy kids play games" -o sentence.svg
    """
