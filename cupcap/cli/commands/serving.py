"""The command that serves the workbench."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import cupcap
from cupcap.cli import options as o
from cupcap.cli.console import say, warn
from cupcap.errors import import_extra


def workbench(
    files: Annotated[
        list[Path] | None,
        Argument(metavar="FILE", help="Rule files, .chyp files, shipped theories or diagram JSON.", show_default=False),
    ] = None,
    lexicon: Annotated[
        Path | None, Option(metavar="FILE", help="A file of 'word: type' lines, in place of the English parser.")
    ] = None,
    model: o.ModelOption = None,
    no_links: o.NoLinksOption = False,
    port: Annotated[int | None, Option(metavar="N", min=0, max=65535, help="By default, a free one.")] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Rewrite by clicking, in the browser.

    Type a sentence, take its steps by hand, or prove a theorem. It listens only on this computer, and writes no file.

    Example: cupcap workbench hopf
    """
    for module in "starlette", "uvicorn":
        import_extra(module, "workbench")
    from cupcap.workbench.bench import Bench
    from cupcap.workbench.materials import Materials
    from cupcap.workbench.server import serve

    materials = Materials(
        lexicon=cupcap.Lexicon.load(lexicon) if lexicon else None,
        model=cupcap.Model.load(model) if model else None,
        links=not no_links,
        paths={name: str(path) for name, path in (("lexicon", lexicon), ("model", model)) if path},
    )
    materials.open(files or ())

    def announce(address: str, once: str) -> None:
        say(address)
        sys.stdout.flush()
        warn("The workbench is at this address. Press Ctrl-C to stop it.")
        if not no_browser:
            import webbrowser
            from threading import Thread

            # Some browsers' commands return only when their window closes.
            Thread(target=webbrowser.open, args=[once], daemon=True).start()

    serve(Bench(materials), port, announce)
