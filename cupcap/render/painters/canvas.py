"""matplotlib: PNG, GIF and a user's own axes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from io import BytesIO
from math import ceil
from typing import Any

from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from PIL import Image

from cupcap.errors import LimitError
from cupcap.render.metrics import BASELINE, RISE, run_size, run_width
from cupcap.render.painters.fonts import by_font
from cupcap.render.picture import DrawnShape, Label, Picture, Point
from cupcap.render.themes import DASHES, PADDING, Palette, Pen

MAX_PIXELS = 100_000_000
MAX_SIDE = 65_000

_FRAME_MS, _LAST_FRAME_MS = 1200, 3000


class PictureArtist(Artist):
    """A picture as one artist. Its text and its lines grow with its transform, so labels fit at any size."""

    def __init__(self, picture: Picture, palette: Palette) -> None:
        super().__init__()
        self.picture, self.palette = picture, palette
        # Looking the fonts up now reports a missing glyph at once, and not when the figure is saved.
        self.fonts = {
            run: by_font(run.text, run.style in ("italic", "raised"))
            for run in {run for label in picture.labels for run in label.runs if run.style != "math"}
        }

    def draw(self, renderer: Any) -> None:
        if not self.get_visible():
            return
        place = Affine2D(self.get_transform().get_affine().get_matrix())
        zoom = abs(place.get_matrix()[0, 0]) / renderer.points_to_pixels(1.0)
        for thing, pen in self.palette.strokes(self.picture):
            self._stroke(renderer, _path(thing.points, closed=isinstance(thing, DrawnShape)), place, pen, zoom)
        for label in self.picture.labels:
            self._write(renderer, label, place, zoom)

    def _stroke(self, renderer: Any, path: Path, place: Any, pen: Pen, zoom: float) -> None:
        context = renderer.new_gc()
        context.set_foreground(pen.stroke or pen.fill)
        context.set_linewidth(pen.width * zoom)
        context.set_capstyle(pen.cap)
        context.set_joinstyle("round")
        context.set_snap(False)
        if pen.dashed:
            context.set_dashes(0, [dash * zoom for dash in DASHES])
        renderer.draw_path(context, path, place, to_rgba(pen.fill) if pen.fill else None)
        context.restore()

    def _write(self, renderer: Any, label: Label, place: Any, zoom: float) -> None:
        size, colour, unit = label.size, self.palette.label(label), zoom * renderer.points_to_pixels(1.0)
        pieces: list[tuple[str, str, FontProperties | None, float]] = []
        for run in label.runs:
            for text, file in self.fonts.get(run, [(run.text, "")]):
                font = _font(file, run_size(run.style, size) * zoom) if file else None
                if font is None or text.isascii():
                    width = run_width(text, run.style, size)
                else:
                    width = renderer.get_text_width_height_descent(text, font, False)[0] / unit
                pieces.append((text, run.style, font, width))
        x = label.left if label.kind == "type" else (label.left + label.right - sum(piece[3] for piece in pieces)) / 2
        for text, style, font, width in pieces:
            y = label.y + (BASELINE - RISE.get(style, 0)) * size
            if font is None:
                from cupcap.render.mathematics import typeset

                at = Affine2D().scale(size, -size).translate(x, y) + place
                self._stroke(renderer, typeset(text).path, at, Pen("", 0, colour), zoom)
            else:
                context = renderer.new_gc()
                context.set_foreground(colour)
                across, up = place.transform((x, y))
                up = renderer.get_canvas_width_height()[1] - up if renderer.flipy() else up
                renderer.draw_text(context, across, up, text, font, 0)
                context.restore()
            x += width


@lru_cache(maxsize=256)
def _font(file: str, size: float) -> FontProperties:
    return FontProperties(fname=file, size=size)


def _path(points: list[Point], closed: bool) -> Path:
    codes = [Path.MOVETO] + [Path.CURVE4] * (len(points) - 1) + [Path.CLOSEPOLY] * closed
    return Path(points + points[:closed], codes)


def on_axes(picture: Picture, palette: Palette, axes: Any) -> None:
    """Paint on matplotlib axes, whose data coordinates become the picture's points."""
    axes.add_artist(PictureArtist(picture, palette))
    axes.set(xlim=(-PADDING, picture.width + PADDING), ylim=(picture.height + PADDING, -PADDING), aspect="equal")
    axes.set(xticks=[], yticks=[], facecolor=palette.theme.paper)
    axes.spines[:].set_visible(False)


def _pixels(picture: Picture, dpi: float, frames: int = 1) -> tuple[int, int]:
    width, height = (ceil((side + 2 * PADDING) * dpi / 72) for side in (picture.width, picture.height))
    if width * height * frames > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise LimitError(
            f"At {dpi:g} dpi this picture takes {width:,} × {height:,} pixels{f' × {frames} frames' * (frames > 1)}. "
            f"The limit is {MAX_PIXELS:,} in all and {MAX_SIDE:,} a side. Lower the dpi, or draw an .svg file."
        )
    return width, height


def _image(picture: Picture, palette: Palette, dpi: float) -> Image.Image:
    width, height = _pixels(picture, dpi)
    renderer: Any = RendererAgg(width, height, dpi)  # type: ignore[no-untyped-call, unused-ignore]
    painting, paper = PictureArtist(picture, palette), Pen("", 0, palette.theme.paper)
    painting.set_transform(Affine2D().translate(PADDING, PADDING).scale(dpi / 72, -dpi / 72).translate(0, height))
    painting._stroke(renderer, Path.unit_rectangle(), Affine2D().scale(width, height), paper, 1)
    painting.draw(renderer)
    return Image.frombuffer("RGBA", (width, height), renderer.buffer_rgba()).convert("RGB")


def png(picture: Picture, palette: Palette, dpi: float) -> bytes:
    """Return a PNG file."""
    file = BytesIO()
    _image(picture, palette, dpi).save(file, "png", dpi=(dpi, dpi), compress_level=3)
    return file.getvalue()


def gif(frames: Sequence[Picture], palette: Palette, dpi: float) -> bytes:
    """Return a GIF file that shows pictures of one size in turn, for ever."""
    _pixels(frames[0], dpi, len(frames))
    first, *rest = (_image(frame, palette, dpi).quantize(64, dither=Image.Dither.NONE) for frame in frames)
    file = BytesIO()
    first.save(
        file, "gif", save_all=True, append_images=rest, duration=[_FRAME_MS] * len(rest) + [_LAST_FRAME_MS], loop=0
    )
    return file.getvalue()
