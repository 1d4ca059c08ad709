"""A picture as standalone SVG, whose labels explain themselves on hover."""

import html

from .layout import FONT_SIZE, Palette, Picture, Text, visible


def markup_text(text: str) -> str:
    """Text that is safe inside XML and HTML, with control characters spelled out."""
    return html.escape(visible(text))


def _text(text: Text, palette: Palette) -> str:
    box = '<rect class="{}" x="{:.0f}" y="{:.0f}" width="{:.0f}" height="{}" rx="4" {}/>'
    parts = [f"<title>{markup_text(text.tip)}</title>"] if text.tip else []
    if text.is_match:
        parts.append(box.format("match", *text.box, f'fill="{palette.match}"'))
    if text.is_doubtful:
        dashes = f'fill="none" stroke="{palette.doubt}" stroke-dasharray="3 2"'
        parts.append(box.format("doubtful", *text.box, dashes))
    place = f'x="{text.x:.0f}" y="{text.y:.0f}" fill="{text.colour}"'
    return f"<g>{''.join(parts)}<text {place}>{html.escape(text.text)}</text></g>"


def to_svg(picture: Picture) -> str:
    width, height, lines, texts, palette, description = picture
    path = "".join("M" + "L".join(f"{x:.0f} {y:.0f}" for x, y in line) for line in lines)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
        f'viewBox="0 0 {width:.0f} {height:.0f}" role="img" '
        f'aria-label="{markup_text(" ".join(description.split()))}" '
        f'font-family="Helvetica, Arial, sans-serif" font-size="{FONT_SIZE}" text-anchor="middle">'
        '<rect width="100%" height="100%" fill="#fff"/>'
        f'<path d="{path}" stroke="{palette.line}" fill="none"/>'
        f"{''.join(_text(text, palette) for text in texts)}</svg>"
    )
