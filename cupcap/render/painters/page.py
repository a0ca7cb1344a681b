"""One self-contained HTML page that steps through pictures."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape
from importlib.resources import files
from string import Template

from cupcap.render.painters.svg import svg
from cupcap.render.picture import Picture
from cupcap.render.themes import Palette


def page(slides: Sequence[tuple[Picture, str, str]], palette: Palette, title: str) -> str:
    """Return the page for slides of one size, each with what happens next and with its formula."""
    figures = "".join(
        f"<figure{' hidden' * bool(at)}>\n{svg(picture, palette)}"
        f'<figcaption><p class="formula">{escape(formula)}</p><p class="step">{escape(step)}</p></figcaption>\n'
        "</figure>\n"
        for at, (picture, step, formula) in enumerate(slides)
    )
    template = Template(files(__package__).joinpath("page.html").read_text(encoding="utf-8"))
    return template.substitute(palette.theme._asdict(), title=escape(title), figures=figures)
