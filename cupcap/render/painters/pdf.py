"""PDF. It is written here, since matplotlib takes far longer to cut down a font than cupcap does to draw."""

from __future__ import annotations

import unicodedata
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from io import BytesIO
from typing import Any

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.recordingPen import DecomposingRecordingPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont

from cupcap.errors import LimitError
from cupcap.render.metrics import BASELINE, RISE, font_folder, run_size, run_width
from cupcap.render.picture import DrawnShape, Label, Picture, Run, Wire
from cupcap.render.themes import DASHES, PADDING, Palette, Pen

_FACES = "DejaVuSerif", "DejaVuSerif-Italic"
_EM = 2048
# A font's characters are numbered in two bytes.
_MOST_CHARACTERS = 0xFFFF
_CHARACTER_MAP = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def /CMapName /Adobe-Identity-UCS def
/CMapType 2 def 1 begincodespacerange <0000> <ffff> endcodespacerange
%s
endcmap CMapName currentdict /CMap defineresource pop end end"""


def pdf(pages: Sequence[Picture], palette: Palette) -> bytes:
    """Return a PDF file with its fonts embedded, and without a date. Each page is the size of its picture."""
    file, fonts = _Objects(), [_Font(face) for face in _FACES]
    catalogue, tree = file.add(""), file.add("")
    contents = [file.stream("\n".join(_page(page, palette, fonts)).encode()) for page in pages]
    used = " ".join(f"/{font.face} {font.embed(file)}" for font in fonts if font.codes)
    kids = [
        file.add(
            f"<< /Type /Page /Parent {tree} /Contents {content} /Resources << /Font << {used} >> >> "
            f"/MediaBox [0 0 {_numbers(page.width + 2 * PADDING, page.height + 2 * PADDING)}] >>"
        )
        for page, content in zip(pages, contents, strict=True)
    ]
    file.bodies[0] = f"<< /Type /Catalog /Pages {tree} >>".encode()
    file.bodies[1] = f"<< /Type /Pages /Kids [{' '.join(kids)}] /Count {len(kids)} >>".encode()
    return file.written(catalogue)


class _Objects:
    """The numbered objects of a file. Adding one returns a reference to it."""

    def __init__(self) -> None:
        self.bodies: list[bytes] = []

    def add(self, body: str | bytes) -> str:
        self.bodies.append(body.encode() if isinstance(body, str) else body)
        return f"{len(self.bodies)} 0 R"

    def stream(self, data: bytes, more: str = "") -> str:
        packed = zlib.compress(data)
        head = f"<< /Length {len(packed)} /Filter /FlateDecode {more}>>".encode()
        return self.add(b"%b\nstream\n%b\nendstream" % (head, packed))

    def written(self, root: str) -> bytes:
        content, table = bytearray(b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n"), ["0000000000 65535 f \n"]
        for number, body in enumerate(self.bodies, 1):
            table.append(f"{len(content):010} 00000 n \n")
            content += b"%d 0 obj\n%b\nendobj\n" % (number, body)
        trailer = f"trailer\n<< /Size {len(table)} /Root {root} >>\nstartxref\n{len(content)}\n%%EOF\n"
        return bytes(content) + f"xref\n0 {len(table)}\n{''.join(table)}{trailer}".encode()


class _Font:
    """The characters of one face that a file uses. One that is not `seen` is blank, and lies over its outline."""

    def __init__(self, face: str) -> None:
        self.face = face
        self.codes: dict[tuple[str, bool], int] = {}

    def spell(self, text: str, seen: bool) -> str:
        codes = [self.codes.setdefault((character, seen), len(self.codes) + 1) for character in text]
        if len(self.codes) >= _MOST_CHARACTERS:
            raise LimitError(f"A PDF may have {_MOST_CHARACTERS:,} different characters. Draw an .svg file.")
        return "".join([f"{code:04x}" for code in codes])

    def embed(self, file: _Objects) -> str:
        drawn = [_glyph(self.face, ""), *(_glyph(self.face, each if seen else "") for each, seen in self.codes)]
        names = [".notdef", *(f"g{code}" for code in self.codes.values())]
        builder = FontBuilder(_EM)
        builder.font.recalcBBoxes = False
        builder.updateHead(created=0, modified=0)
        builder.setupGlyphOrder(names)
        builder.setupGlyf({name: glyph for name, (glyph, _) in zip(names, drawn, strict=True)}, calcGlyphBounds=False)
        builder.setupHorizontalMetrics({name: metrics for name, (_, metrics) in zip(names, drawn, strict=True)})
        builder.setupHorizontalHeader(ascent=1901, descent=-483)
        builder.font["maxp"].recalc(builder.font)
        builder.save(program := BytesIO())
        # The six letters say that this is part of a font, and tell it from other parts.
        checksum = zlib.crc32(program.getvalue())
        name = "".join(chr(ord("A") + checksum // 26**at % 26) for at in range(6)) + f"+{self.face}"
        is_italic = self.face.endswith("Italic")
        descriptor = file.add(
            f"<< /Type /FontDescriptor /FontName /{name} /Flags {6 + 64 * is_italic} /ItalicAngle {-11 * is_italic} "
            "/FontBBox [-840 -350 2110 1110] /Ascent 928 /Descent -236 /CapHeight 729 /StemV 80 "
            f"/FontFile2 {file.stream(program.getvalue(), f'/Length1 {program.tell()} ')} >>"
        )
        widths = _numbers(*(1000 * advance / _EM for _, (advance, _) in drawn))
        glyphs = file.add(
            f"<< /Type /Font /Subtype /CIDFontType2 /BaseFont /{name} /FontDescriptor {descriptor} /W [0 [{widths}]] "
            "/CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) /Supplement 0 >> /CIDToGIDMap /Identity >>"
        )
        meanings = "\n".join(
            f"1 beginbfchar <{code:04x}> <{character.encode('utf-16-be').hex()}> endbfchar"
            for (character, _), code in self.codes.items()
        )
        return file.add(
            f"<< /Type /Font /Subtype /Type0 /BaseFont /{name} /Encoding /Identity-H /DescendantFonts [{glyphs}] "
            f"/ToUnicode {file.stream((_CHARACTER_MAP % meanings).encode())} >>"
        )


@cache
def _source(face: str) -> tuple[dict[int, str], Any]:
    font = TTFont(BytesIO((font_folder() / f"{face}.ttf").read_bytes()))
    return font.getBestCmap(), font.getGlyphSet()


@lru_cache(maxsize=1 << 12)
def _glyph(face: str, character: str) -> tuple[Any, tuple[int, int]]:
    """Return a character's glyph, with its advance and its left bearing. That of no character is a blank."""
    (names, glyphs), pen, advance = _source(face), TTGlyphPen(None), _EM // 2
    if character:
        original, strokes = glyphs[names[ord(character)]], DecomposingRecordingPen(glyphs)
        original.draw(strokes)
        strokes.replay(pen)
        advance = original.width
    glyph = pen.glyph()
    glyph.recalcBounds(None)
    return glyph, (advance, glyph.xMin)


def _numbers(*values: float) -> str:
    return " ".join([str(value) if type(value) is int else f"{value:.3f}" for value in values])


@cache
def _colour(colour: str) -> str:
    return _numbers(*(part / 255 for part in bytes.fromhex(colour[1:])))


def _page(picture: Picture, palette: Palette, fonts: Sequence[_Font]) -> Iterator[str]:
    size = picture.width + 2 * PADDING, picture.height + 2 * PADDING
    yield f"{_colour(palette.theme.paper)} rg 0 0 {_numbers(*size)} re f"
    yield f"1 0 0 -1 {_numbers(PADDING, picture.height + PADDING)} cm 1 j"
    for thing, pen in palette.strokes(picture):
        yield _stroke(thing, pen)
    for label in picture.labels:
        yield f"{_colour(palette.label(label))} rg"
        yield from _label(label, fonts)


def _stroke(thing: Wire | DrawnShape, pen: Pen) -> str:
    points = thing.points
    steps = [f"{_numbers(*points[0])} m"] + [
        f"{_numbers(*end)} l" if (a, b) == (start, end) else f"{_numbers(*a, *b, *end)} c"
        for start, a, b, end in Wire(points).curves()
    ]
    ink = [f"{_colour(pen.fill)} rg"] if pen.fill else []
    if pen.stroke:
        dashes = _numbers(*DASHES) if pen.dashed else ""
        ink.append(f"{_colour(pen.stroke)} RG {_numbers(pen.width)} w {int(pen.cap == 'round')} J [{dashes}] 0 d")
    ending = "S" if isinstance(thing, Wire) else "f" if not pen.stroke else "b" if pen.fill else "s"
    return " ".join([*ink, *steps, ending])


def _is_simple(text: str, face: str) -> bool:
    """Whether a face can set a text one character after another."""
    return text.isascii() or all(
        ord(each) in _source(face)[0] and unicodedata.category(each)[0] not in "MC" for each in text
    )


def _label(label: Label, fonts: Sequence[_Font]) -> Iterator[str]:
    """Mathematics and other scripts are drawn as outlines. The scripts can still be searched for and copied."""
    pieces: list[tuple[Run, _Font, Any, float]] = []
    for run in label.runs:
        is_italic = run.style in ("italic", "raised")
        font, size = fonts[is_italic], run_size(run.style, label.size)
        if run.style != "math" and _is_simple(run.text, font.face):
            pieces.append((run, font, None, sum(_glyph(font.face, each)[1][0] for each in run.text) * size / _EM))
        elif run.style == "math":
            from cupcap.render.mathematics import typeset

            pieces.append((run, font, typeset(run.text), run_width(*run, size)))
        else:
            from cupcap.render.mathematics import outlined
            from cupcap.render.painters.fonts import by_font

            shaped = [(text, outlined(text, file)) for text, file in by_font(run.text, is_italic)]
            pieces += [(Run(text, run.style), font, outline, outline.width * size) for text, outline in shaped]
    x = label.left if label.kind == "type" else (label.left + label.right - sum(piece[3] for piece in pieces)) / 2
    for (text, style), font, outline, width in pieces:
        size, y = run_size(style, label.size), label.y + (BASELINE - RISE.get(style, 0)) * label.size
        if outline:
            yield f"q {_numbers(size, 0, 0, -size, x, y)} cm {' '.join(_filled(outline.steps))} f Q"
        if style != "math":
            stretch = 2 * width / (size * len(text)) if outline else 1
            # A reader of PDF expects characters in the order in which they stand.
            is_leftward = outline and any(unicodedata.bidirectional(each) in ("R", "AL") for each in text)
            codes = font.spell(text[::-1] if is_leftward else text, seen=not outline)
            yield f"BT /{font.face} {_numbers(size)} Tf {_numbers(stretch, 0, 0, -1, x, y)} Tm <{codes}> Tj ET"
        x += width


def _filled(steps: Iterable[tuple[str, Any]]) -> Iterator[str]:
    here: Any = None
    for command, points in steps:
        if command == "Q":
            points = [(here + 2 * points[0]) / 3, (points[1] + 2 * points[0]) / 3, points[1]]
        here = points[-1] if len(points) else here
        operator = {"M": "m", "L": "l", "Z": "h"}.get(command, "c")
        yield f"{_numbers(*(value for point in points for value in point))} {operator}"
