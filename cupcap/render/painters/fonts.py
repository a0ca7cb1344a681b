"""Finding an installed font for each character."""

from __future__ import annotations

import unicodedata
from functools import cache, lru_cache
from itertools import groupby

from matplotlib import ft2font
from matplotlib.font_manager import findSystemFonts

from cupcap.errors import DiagramError
from cupcap.render.metrics import font_folder

# Whether matplotlib joins letters and orders them by their direction.
_SHAPES = hasattr(ft2font, "__libraqm_version__")


@cache
def _installed() -> list[str]:
    """List the system's fonts in a fixed order: regular serifs first."""

    def rank(path: str) -> tuple[bool, bool, str]:
        name = path.lower()
        return any(word in name for word in ("bold", "italic", "oblique", "light", "mono")), "serif" not in name, path

    return sorted(findSystemFonts(), key=rank)


@lru_cache(maxsize=64)
def _characters(path: str) -> frozenset[int]:
    try:
        font = ft2font.FT2Font(path)
    except (OSError, RuntimeError):
        return frozenset()
    # A font of bitmaps has no outlines to draw, and a last resort draws only boxes.
    usable = font.scalable and "last" not in font.family_name.lower() and "color" not in font.family_name.lower()
    return frozenset(font.get_charmap()) if usable else frozenset()


@lru_cache(maxsize=1 << 14)
def _font_for(character: str, italic: bool) -> str | None:
    own = ["DejaVuSerif-Italic.ttf"] * italic + ["DejaVuSerif.ttf", "DejaVuSans.ttf", "STIXGeneral.ttf"]
    if character.isascii():
        return str(font_folder() / own[0])
    found = next((path for name in own if ord(character) in _characters(path := str(font_folder() / name))), None)
    return found or next((path for path in _installed() if ord(character) in _characters(path)), None)


def by_font(text: str, italic: bool) -> list[tuple[str, str]]:
    """Split text into pieces, each with the file of a font that has all its characters."""
    if leftwards := [character for character in text if unicodedata.bidirectional(character) in ("R", "AL")]:
        if not _SHAPES:
            raise DiagramError(
                f'"{text}" reads from right to left, which needs matplotlib 3.11. Upgrade it, or draw an .svg file.'
            )
        # Only within one piece are words and numbers put in their order.
        if (font := _font_for(leftwards[0], italic)) and _characters(font) >= {*map(ord, text)}:
            return [(text, font)]
    fonts: list[str] = []
    for character, following in zip(text, text[1:] + " ", strict=True):
        # Marks, joiners and the spaces within a script keep its font, so that it is shaped as a whole.
        within = fonts and character == " " and _font_for(following, italic) == fonts[-1]
        if within or (
            fonts and unicodedata.category(character)[0] in "MC" and ord(character) in _characters(fonts[-1])
        ):
            fonts.append(fonts[-1])
        elif font := _font_for(character, italic):
            fonts.append(font)
        else:
            raise DiagramError(
                f'No installed font has U+{ord(character):04X} {unicodedata.name(character, "")}, in "{text}". '
                "Install one that does, such as a Noto font, or draw an .svg file, which leaves fonts to its reader."
            )
    pieces = groupby(zip(text, fonts, strict=True), lambda pair: pair[1])
    return [("".join(character for character, _ in piece), font) for font, piece in pieces]
