"""The options that say how a command's pictures look."""

from __future__ import annotations

import re
from dataclasses import dataclass, fields
from typing import Annotated, Any

from typer import BadParameter, Option

from cupcap.cli import options as o

_FRAMES = "Which diagrams of a derivation to draw: grouped, all, a range such as 2:5, or a list such as 0,3,-1."


@dataclass(frozen=True)
class PictureOptions:
    """The group of options that `cupcap.draw` takes."""

    theme: o.ThemeOption = "print"
    width: Annotated[
        float | None, Option(metavar="POINTS", help="Fit this width, or for text this many columns. Try 345.")
    ] = None
    height: Annotated[float | None, Option(metavar="POINTS", help="The height of a page of PDF.")] = None
    direction: Annotated[str, Option(metavar="WAY", help="Which way wires run: down, up or right.")] = "down"
    frames: Annotated[str | None, Option(metavar="WHICH", help=_FRAMES)] = None
    style: Annotated[
        list[str] | None, Option(metavar="TEXT", help='A look for some names, as in "m, u: shape=dot, fill=red".')
    ] = None
    highlight: Annotated[bool, Option(help="Mark what each step changes.")] = True
    types: Annotated[bool, Option(help="Write the type of each wire.")] = True
    math: Annotated[bool, Option("--math", help="Set what is between dollars as mathematics.")] = False
    tikzit: Annotated[bool, Option("--tikzit", help="Write a .tikz file for TikZiT, with its style file.")] = False

    def __post_init__(self) -> None:
        if any(getattr(self, option.name) != option.default for option in fields(self)):
            from cupcap.render.settings import Options

            with o.wrong_call():
                Options.of(self.given())

    @property
    def picks(self) -> bool:
        """Whether only some diagrams of a derivation are wanted."""
        return self.frames not in (None, "grouped", "all")

    def given(self, **defaults: Any) -> dict[str, Any]:
        """Return the options as `cupcap.draw` takes them. The `defaults` stand where none is given."""
        options = {name: getattr(self, name) for name in ("theme", "direction", "highlight", "types", "math")}
        options["styles"] = defaults.get("styles", {}) | dict(
            pair for text in self.style or () for pair in _style(text)
        )
        optional = {"width": self.width, "height": self.height, "steps": _frames(self.frames)}
        optional["dialect"] = "tikzit" if self.tikzit else None
        return defaults | options | {name: value for name, value in optional.items() if value is not None}


def _frames(text: str | None) -> Any:
    if text is None or text in ("grouped", "all"):
        return text
    try:
        if ":" in text:
            return slice(*(int(end) if end.strip() else None for end in text.split(":", 2)))
        return [int(number) for number in text.split(",")]
    except ValueError:
        raise BadParameter(
            f'--frames is grouped, all, a range such as 2:5 or a list such as 0,3, not "{text}".'
        ) from None


def _style(text: str) -> list[tuple[str, dict[str, str]]]:
    found = re.fullmatch(r"(.+?):\s*(\w+\s*=.*)", text)
    if not found:
        raise BadParameter(f'--style takes names and fields, as in "m, u: shape=dot, fill=red", not "{text}".')
    pairs = (field.split("=", 1) for field in re.split(r",\s*(?=\w+\s*=)", found[2]))
    look = {name.strip(): value.strip() for name, value in pairs}
    return [(name.strip(), look) for name in found[1].split(",")]
