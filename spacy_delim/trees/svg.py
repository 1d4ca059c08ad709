"""A picture as standalone SVG, whose labels explain themselves on hover."""

import html

from .figures import has_right_to_left
from .layout import FONT_SIZE, SUBSCRIPT_SIZE, Line, Palette, Picture, Text, visible


def markup_text(text: str) -> str:
    """Text that is safe inside XML and HTML, with control characters spelled out."""
    return html.escape(visible(text))


def _text(text: Text, palette: Palette, is_right_to_left: bool) -> str:
    box = '<rect class="{}" x="{:.0f}" y="{:.0f}" width="{:.0f}" height="{}" rx="4" {}/>'
    parts = [f"<title>{markup_text(text.tip)}</title>"] if text.tip else []
    if text.is_match:
        parts.append(box.format("match", *text.box, f'fill="{palette.match}"'))
    if text.is_doubtful:
        dashes = f'fill="none" stroke="{palette.doubt}" stroke-dasharray="3 2"'
        parts.append(box.format("doubtful", *text.box, dashes))
    place = f'x="{text.x:.0f}" y="{text.y:.0f}" fill="{text.colour}"'
    place += ' direction="rtl"' * (is_right_to_left and has_right_to_left(text.text))
    index = f'<tspan dy="4" font-size="{SUBSCRIPT_SIZE}">{text.subscript}</tspan>'
    words = html.escape(text.text) + index * bool(text.subscript)
    return f"<g>{''.join(parts)}<text {place}>{words}</text></g>"


def _path(lines: list[Line], colour: str) -> str:
    path = "".join("M" + "L".join(f"{x:.0f} {y:.0f}" for x, y in line) for line in lines)
    return f'<path d="{path}" stroke="{colour}" fill="none"/>' * bool(lines)


def to_svg(picture: Picture) -> str:
    width, height, lines, texts, palette, description, arrows, is_right_to_left = picture
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
        f'viewBox="0 0 {width:.0f} {height:.0f}" role="img" '
        f'aria-label="{markup_text(" ".join(description.split()))}" '
        f'font-family="Helvetica, Arial, sans-serif" font-size="{FONT_SIZE}" text-anchor="middle">'
        '<rect width="100%" height="100%" fill="#fff"/>'
        f"{_path(lines, palette.line)}{_path(arrows, palette.arrow)}"
        f"{''.join(_text(text, palette, is_right_to_left) for text in texts)}</svg>"
    )
