"""HTML and Markdown, as the text that a reader sees."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from ..pieces import pieces
from .blocks import CODE, HEADING, LIST, NOTE, PROSE, TABLE, Block, Builder, Document

HTML, MARKDOWN, SOME_MARKUP = "HTML", "Markdown", "text with markup"
MAX_CHARACTERS = 100_000_000  # since it is read whole
SUFFIXES = {".html": HTML, ".htm": HTML, ".xhtml": HTML, ".md": MARKDOWN, ".markdown": MARKDOWN}

_HTML_OPENING = re.compile(
    r"(?is)\s*(<\?xml[^>]*>\s*)?(<!--((?!-->).)*-->\s*)*"
    r"<(!doctype html|html|head|body|meta|p|div|h[1-6]|article|section|main)(\s[^<>]*)?>"
)
_HTML_TAG = re.compile(r"(?i)</(div|span|b|i|u|em|strong|a|li|h\d|td|font|su[bp])>|<br ?/?>|</?p>")
_ENTITY = re.compile(r"&(amp|nbsp|quot|apos|[lg]t|[lr][sd]quo|[mn]dash|#\d{2,5}|#x\w{2,4});")
_MARKDOWN_MARK = re.compile(
    r"(?m)^#{1,6} +[^\W\d]|^#{2,6} +\d|^```|^\|? ?:?-{3,}:? ?\|"
    r"|\]\((https?:|[./#])[^\s()]{1,500}\)|(?<![\w*])\*\*\w[^*\n]{0,500}(?<=\S)\*\*(?!\*)"
)
_PER_MARK = 4000  # characters. A stray mark in a long text does not make it markup.

_KINDS = {
    **dict.fromkeys("h1 h2 h3 h4 h5 h6 caption figcaption summary legend header".split(), HEADING),
    **dict.fromkeys("li dt dd".split(), LIST),
    **dict.fromkeys("td th".split(), TABLE),
    **dict.fromkeys("footer aside".split(), NOTE),
    "pre": CODE,
}
_BLOCKS = {
    *_KINDS,
    *"""address article blockquote body center details div dl fieldset figure form hr main ol p
    section table tr ul""".split(),
}
_UNSEEN = {
    *"""title script style template noscript svg canvas iframe nav button select del rt rp
    annotation annotation-xml""".split()
}
_HIDDEN = re.compile(r"(?i)display\s*:\s*none|visibility\s*:\s*hidden")
_NOTES = re.compile(r"(?<!\S)(doc-)?(foot|end)notes?(?!\S)")
# A line end after a hyphen is kept, so that the word can be mended.
_SPACES = re.compile(r"(?<=\w-)(\n)[ \t\n]*|[ \t\n\f]+")


def markup_of(start: str) -> str | None:
    """Which markup a text has, by its start."""
    if _HTML_OPENING.match(start):
        return HTML
    n_marks = sum(len(mark.findall(start)) for mark in (_MARKDOWN_MARK, _HTML_TAG, _ENTITY))
    return SOME_MARKUP if n_marks >= max(len(start) // _PER_MARK, 1) else None


def read_markup(text: str, markup: str) -> Document:
    from lxml import etree

    # Where no tag is HTML's, a word such as <name> is the writer's.
    has_tags = markup == MARKDOWN or bool(_HTML_TAG.search(text))
    html = text if markup == HTML else _markdown(markup == MARKDOWN, has_tags).render(text)
    parser = etree.HTMLParser(target=_Reader(), encoding="utf-8", huge_tree=True)
    # The parser keeps a NUL as a character that says something was lost.
    return etree.fromstring(html.replace("\0", "").encode() or b" ", parser)


def plain_lines(lines: Iterable[str], blocks: list[Block]) -> Iterator[str]:
    """Text of any length with some markup, piece by piece. `blocks` grows as it is read."""
    offset = 0
    for piece in pieces(f"{line}\n" for line in lines):
        text, own = read_markup(piece, SOME_MARKUP)
        blocks += (Block(offset + start, offset + end, kind) for start, end, kind in own)
        yield from f"{text}\n".split("\n")
        offset += len(text) + 2


@cache
def _markdown(is_declared: bool, has_tags: bool) -> Any:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.footnote import footnote_plugin
    from mdit_py_plugins.front_matter import front_matter_plugin

    parser = MarkdownIt("js-default", {"html": has_tags, "breaks": not is_declared})
    parser.use(footnote_plugin)
    # Who has not chosen Markdown may indent a paragraph, rule a line under it, and mean a line end.
    return parser.use(front_matter_plugin) if is_declared else parser.disable(["code", "lheading"])


class _Reader:
    """Takes the parser's events, so that no depth of nesting is too much."""

    def __init__(self) -> None:
        self._builder = Builder()
        self._open: list[tuple[str | None, bool]] = [(PROSE, False)]  # None is hidden; raised
        self._after_space = True

    def start(self, tag: str, attributes: Any) -> None:
        kind, raised = self._open[-1]
        names = f"{attributes.get('class', '')} {attributes.get('role', '')}"
        is_hidden = "hidden" in attributes or _HIDDEN.search(attributes.get("style", ""))
        if kind is None or is_hidden or tag in _UNSEEN or "footnote-backref" in names:
            self._open.append((None, False))
            return
        if tag in _BLOCKS:
            self._end_paragraph(kind)
            own = NOTE if _NOTES.search(names) else _KINDS.get(tag, kind)
            kind = kind if own == LIST and kind != PROSE else own
        elif tag == "br":
            self._builder.add("\n")
            self._after_space = True
        elif tag == "img":
            self.data(" ")
        self._open.append((kind, raised or tag == "sup"))

    def end(self, tag: str) -> None:
        kind, _ = self._open.pop()
        if kind is not None and tag in _BLOCKS:
            self._end_paragraph(kind)

    def _end_paragraph(self, kind: str) -> None:
        self._builder.end(kind)
        self._after_space = True

    def data(self, text: str) -> None:
        kind, raised = self._open[-1]
        if kind not in (CODE, None):
            text = _SPACES.sub(lambda space: space[1] or " ", text)
            text = text.removeprefix(" ") if self._after_space else text
        if kind is not None and text:
            self._builder.add(text, raised=raised)
            self._after_space = text[-1] == " "

    def close(self) -> Document:
        self._builder.end(PROSE)
        return self._builder.document()
