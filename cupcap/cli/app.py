"""The table of commands. Their modules import the library only when they run, so that each starts quickly."""

import re
from collections.abc import Callable
from inspect import getdoc
from pkgutil import resolve_name
from typing import Annotated

from typer import Exit, Option, Typer

from cupcap.cli.console import say
from cupcap.cli.signatures import flattened

COMMANDS = {
    "explain": "explain:explain",
    "parse": "diagrams:parse",
    "draw": "diagrams:draw",
    "simplify": "diagrams:simplify",
    "check": "theorems:check",
    "prove": "theorems:prove",
    "workbench": "serving:workbench",
    "eval": "vectors:evaluate",
    "similarity": "vectors:similarity",
    "search": "searching:search",
    "ask": "questions:ask",
    "build": "building:build",
    "distil": "building:distil",
    "export": "building:export",
    "entanglement": "experiments:entanglement",
    "experiment": "experiments:experiment",
    "paraphrase": "tasks:paraphrase",
    "disambiguate": "tasks:disambiguate",
    "entailment": "tasks:entailment",
}
"""The module and function of each command, which are imported only if it is wanted."""


def application(arguments: list[str]) -> Typer:
    """Make the program. Typer is slow to set up a command, so if the arguments name one it is the only one."""
    app = Typer(
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
    )
    app.callback(help=_help(cupcap))(cupcap)
    only_lists = arguments in (["-h"], ["--help"], ["--version"])
    for name in COMMANDS.keys() & arguments[:1] or COMMANDS:
        function = resolve_name(f"cupcap.cli.commands.{COMMANDS[name]}")
        text = _help(function)
        command = (lambda: None) if only_lists else flattened(function)
        app.command(name, help=text, short_help=re.split(r"(?<=\.)\s", text)[0])(command)
    return app


def _help(command: Callable[..., None]) -> str:
    """A backspace keeps the example on one line, so that it can be copied."""
    return (getdoc(command) or "").replace("Example:", "\b\nExample:")


def _version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"cupcap {version('cupcap')}")
        raise Exit


def cupcap(version: Annotated[bool, Option("--version", callback=_version, help="Show the version.")] = False) -> None:
    """String diagrams for compositional semantics: draw sentences, simplify them, and evaluate them to vectors.

    Example: cupcap explain "happy kids play games" -o sentence.svg
    """
