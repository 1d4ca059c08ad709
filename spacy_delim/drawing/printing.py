"""A picture as PDF or PNG, by way of Matplotlib."""

from typing import IO, Any

from ..errors import DelimError
from ..extras import require
from ..trees.figures import has_right_to_left
from ..trees.layout import FONT_SIZE, SUBSCRIPT_SIZE, Picture

_POINTS_PER_INCH, _DOTS_PER_INCH = 72, 300
_MAX_PIXELS = 60_000_000
_FONTS = ("Helvetica", "Arial", "Liberation Sans", "DejaVu Sans")


def write_picture(picture: Picture, stream: IO[bytes], kind: str) -> None:
    require("matplotlib", "figures", "a PDF or PNG file")
    from matplotlib import __version_info__, rc_context
    from matplotlib.collections import LineCollection
    from matplotlib.figure import Figure
    from matplotlib.patches import Rectangle

    width, height, lines, texts, palette, _, arrows, _ = picture
    if __version_info__ < (3, 11) and any(has_right_to_left(text.text) for text in texts):
        raise DelimError("Arabic and Hebrew need Matplotlib 3.11 or later; upgrade, or write .svg")
    figure = Figure(figsize=(width / _POINTS_PER_INCH, height / _POINTS_PER_INCH))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()
    for own, colour in ((lines, palette.line), (arrows, palette.arrow)):
        axes.add_collection(LineCollection(own, colors=colour, linewidths=0.8))
    font = {"size": FONT_SIZE, "family": _fonts_for("".join(text.text for text in texts))}
    for text in texts:
        if text.is_match:
            axes.add_patch(Rectangle(text.box[:2], *text.box[2:], color=palette.match))
        if text.is_doubtful:
            dashes = {"fill": False, "color": palette.doubt, "linestyle": (0, (3, 2))}
            axes.add_patch(Rectangle(text.box[:2], *text.box[2:], **dashes))
        style = {"color": text.colour, "parse_math": False, **font}
        x = text.x - len(text.subscript) * SUBSCRIPT_SIZE / 4
        main = axes.text(x, text.y, text.text, ha="center", **style)
        if text.subscript:
            place = (1, text.y + 4), (main, "data")
            axes.annotate(
                text.subscript, place[0], xycoords=place[1], **style | {"size": SUBSCRIPT_SIZE}
            )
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
