"""A picture as PDF or PNG, by way of Matplotlib."""

from typing import IO, Any

from ..errors import DelimError
from ..extras import require
from ..trees.layout import FONT_SIZE, Picture

_POINTS_PER_INCH, _DOTS_PER_INCH = 72, 300
_MAX_PIXELS = 60_000_000
_FONTS = ("Helvetica", "Arial", "Liberation Sans", "DejaVu Sans")


def write_picture(picture: Picture, stream: IO[bytes], kind: str) -> None:
    require("matplotlib", "figures", "a PDF or PNG file")
    from matplotlib import rc_context
    from matplotlib.collections import LineCollection
    from matplotlib.figure import Figure
    from matplotlib.patches import Rectangle

    width, height, lines, texts, palette, _ = picture
    figure = Figure(figsize=(width / _POINTS_PER_INCH, height / _POINTS_PER_INCH))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()
    axes.add_collection(LineCollection(lines, colors=palette.line, linewidths=0.8))
    font = {"size": FONT_SIZE, "family": _fonts_for("".join(text.text for text in texts))}
    for text in texts:
        if text.is_match:
            axes.add_patch(Rectangle(text.box[:2], *text.box[2:], color=palette.match))
        axes.text(text.x, text.y, text.text, font, color=text.colour, ha="center", parse_math=False)
    dpi = min(_DOTS_PER_INCH, _POINTS_PER_INCH * (_MAX_PIXELS / width / height) ** 0.5)
    if kind == "png" and (
        dpi < _POINTS_PER_INCH / 2 or max(figure.get_size_inches()) * dpi >= 2**16
    ):
        raise DelimError("the tree is too large for a PNG file; write .svg or .pdf")
    with rc_context({"pdf.fonttype": 42}):  # journals ask for TrueType
        figure.savefig(stream, format=kind, dpi=dpi)


def _fonts_for(text: str) -> list[Any]:
    """Installed fonts that together have every character, since a missing one would be a box."""
    from matplotlib.font_manager import fontManager, get_font

    files = {f.name: f.fname for f in fontManager.ttflist if "Last Resort" not in f.name}
    missing, chosen = set(map(ord, text)), []
    for name in [*filter(files.__contains__, _FONTS), *sorted(files)]:
        if missing and (found := missing.intersection(get_font(files[name]).get_charmap())):
            missing -= found
            chosen.append(name)
    if missing:
        raise DelimError(f"no installed font has {chr(min(missing))!r}; install one, or write .svg")
    return chosen
