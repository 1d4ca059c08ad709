"""A Word document as Word shows it, with all changes accepted."""

import re
from collections.abc import Iterator
from functools import cache
from typing import IO, Any, NamedTuple

from ..errors import InputError
from ..extras import require
from ..files import Source
from .blocks import CODE, HEADING, LIST, NOTE, PROSE, TABLE, Builder, Document
from .office import damage

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
# Word keeps a second copy of a text box, for older programs.
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_UNSEEN = {_FALLBACK, *(_W + name for name in "del moveFrom rt pPr rPr sdtPr sectPr".split())}
_GONE = {
    f"{_W}sdt": f"{_W}sdtPr/{_W}showingPlcHdr",  # "Click here to enter text."
    f"{_W}tr": f"{_W}trPr/{_W}del",
    f"{_W}tc": f"{_W}tcPr/{_W}cellDel",
}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_STYLES = {
    HEADING: re.compile(r"(toc |index |table of )|(sub)?title$|heading|caption$|contents"),
    CODE: re.compile(r".*(preformatted|\bcode\b|verbatim|macro text)"),
    NOTE: re.compile(r"bibliography"),
    LIST: re.compile(r"list (bullet|number)"),
}
_UNKNOWN_SYMBOL = "□"
# The font Symbol, from its code 0x20 and from 0xA1. Word puts its characters at U+F000.
_SYMBOLS = dict(
    enumerate(
        " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾"
        "αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
        0x20,
    )
) | dict(enumerate("ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑", 0xA1))
# What AutoCorrect makes of ":)" and "-->".
_WINGDINGS = {0x4A: "☺", 0x4B: "😐", 0x4C: "☹", 0xDF: "←", 0xE0: "→", 0xE7: "⇐", 0xE8: "⇒"}
_FONTS = {"Symbol": _SYMBOLS, "Wingdings": _WINGDINGS}
_MATH_OPENINGS = {"den": "/", "sup": "^", "sub": "_", "lim": "_"}
_HEADING_WORDS = 15


class _Run(NamedTuple):
    text: str
    is_raised: bool = False
    is_bold: bool = False


def read_word(source: Source, data: IO[bytes], separator: str) -> Document:
    require("docx", "documents", "reading .docx")
    import docx
    from docx.oxml import parse_xml

    with damage(source):
        document = docx.Document(data)
        if document.element.find(f".//{_W}altChunk") is not None:
            cause = "part of it is a file that only Word unpacks; open it there, and save it again"
            raise InputError(source.name, None, cause)
        reader = _Reader(document.styles.element)
        builder = reader.read(document.element.body, PROSE)
        for link in document.part.rels.values():
            if link.reltype.endswith(("/footnotes", "/endnotes")):
                for note in parse_xml(link.target_part.blob):
                    if (f"{note.tag}Reference", note.get(f"{_W}id")) in reader.references:
                        builder.extend(reader.read(note, NOTE))
    return builder.document(separator)


def _is_on(setting: Any) -> bool:
    return setting is not None and setting.get(f"{_W}val") not in ("0", "false", "off")


def _value(element: Any, path: str, space: str = _W) -> str | None:
    found = element.find(path)
    return None if found is None else found.get(f"{space}val")


def _shown(element: Any) -> Iterator[Any]:
    for child in element:
        is_gone = child.tag in _GONE and _is_on(child.find(_GONE[child.tag]))
        if child.tag not in _UNSEEN and not is_gone:
            yield child


class _Reader:
    def __init__(self, styles: Any) -> None:
        self._styles = {style.get(f"{_W}styleId"): style for style in styles.iter(f"{_W}style")}
        self._lineage = cache(self._find_lineage)
        self.references: set[tuple[str, str]] = set()  # to notes

    def _find_lineage(self, name: str | None) -> list[Any]:
        """A style, and those that it is based on."""
        found: list[Any] = []
        while (style := self._styles.get(name)) is not None and style not in found:
            found.append(style)
            name = _value(style, f"{_W}basedOn")
        return found

    def _format(self, holder: Any, styles: list[Any]) -> dict[str, Any]:
        """The settings of a run or a paragraph mark: its own, over those of its styles."""
        layers = [holder, *self._lineage(_value(holder, f"{_W}rPr/{_W}rStyle")), *styles]
        return {s.tag: s for layer in reversed(layers) for s in layer.iterfind(f"{_W}rPr/*")}

    def read(self, element: Any, kind: str) -> Builder:
        builder = Builder()
        self._paragraphs(element, kind, builder, boxes := Builder())
        builder.end(kind)
        builder.extend(boxes)
        return builder

    def _paragraphs(self, element: Any, kind: str, builder: Builder, boxes: Builder) -> None:
        for child in _shown(element):
            if child.tag == f"{_W}p":
                self._paragraph(child, kind, builder, boxes)
            elif child.tag == f"{_W}tc":
                builder.end(kind)
                builder.extend(self.read(child, TABLE if kind == PROSE else kind))
            else:
                self._paragraphs(child, kind, builder, boxes)

    def _paragraph(self, paragraph: Any, kind: str, builder: Builder, boxes: Builder) -> None:
        styles = self._lineage(_value(paragraph, f"{_W}pPr/{_W}pStyle"))
        texts, is_bold = [], not builder.is_begun
        for run in self._runs(paragraph, styles, kind, boxes):
            builder.add(run.text, raised=run.is_raised)
            texts.append(run.text)
            is_bold &= run.is_bold or not run.text.strip()
        own = paragraph.find(f"{_W}pPr")
        mark = {} if own is None else self._format(own, styles)
        if any(_is_on(mark.get(_W + name)) for name in ("del", "moveFrom", "vanish")):
            return  # it runs on into the next paragraph
        # Many make a heading by hand.
        text = "".join(texts).rstrip()
        is_title = is_bold and len(text.split()) <= _HEADING_WORDS and not text.endswith(".")
        builder.end(_kind_of([paragraph, *styles], is_title) if kind == PROSE else kind)

    def _runs(self, element: Any, styles: list[Any], kind: str, boxes: Builder) -> Iterator[_Run]:
        for child in _shown(element):
            if child.tag == f"{_M}oMath":
                yield _Run(_equation(child))
            elif child.tag == f"{_W}txbxContent":
                boxes.extend(self.read(child, kind))
            elif child.tag != f"{_W}r":
                yield from self._runs(child, styles, kind, boxes)
            elif not _is_on((settings := self._format(child, styles)).get(f"{_W}vanish")):
                height = settings.get(f"{_W}vertAlign", {}).get(f"{_W}val")
                for part in _shown(child):
                    if str(part.tag).endswith("noteReference"):
                        self.references.add((part.tag, part.get(f"{_W}id")))
                        yield _Run("*", is_raised=True)
                    elif (text := _text(part, settings)) is not None:
                        yield _Run(text, height == "superscript", _is_on(settings.get(f"{_W}b")))
                    elif len(part):  # such as a drawing, with a text box
                        yield from self._runs(part, styles, kind, boxes)


def _text(part: Any, settings: dict[str, Any]) -> str | None:
    name = str(part.tag).removeprefix(_W)
    if name == "t":
        font, text = settings.get(f"{_W}rFonts", {}).get(f"{_W}ascii"), part.text or ""
        return "".join(_symbol(font, ord(c)) for c in text) if font in _FONTS else text
    if name == "sym":
        return _symbol(part.get(f"{_W}font"), int(part.get(f"{_W}char"), 16))
    if name == "object" and any("Equation" in e.get("ProgID", "") for e in part.iter("{*}*")):
        return _UNKNOWN_SYMBOL  # the old editor's, which keeps no text
    return _CHARACTERS.get(name)


def _kind_of(layers: list[Any], is_title: bool) -> str:
    """By a paragraph's own settings, and then by its styles'."""
    for layer in layers:
        name = (_value(layer, f"{_W}name") or "").lower()
        if kind := next((kind for kind, names in _STYLES.items() if names.match(name)), None):
            return kind
    levels = (_value(layer, f"{_W}pPr/{_W}outlineLvl") for layer in layers)
    if is_title or next(filter(None, levels), "9") != "9":  # the level of body text
        return HEADING
    lists = (_value(layer, f"{_W}pPr/{_W}numPr/{_W}numId") for layer in layers)
    return PROSE if next(filter(None, lists), "0") == "0" else LIST


def _symbol(font: str | None, code: int) -> str:
    is_private = code >> 8 == 0xF0
    if is_private or code < 0x100 and code != 0x20 and font in _FONTS:
        return _FONTS.get(font or "", {}).get(code & 0xFF, _UNKNOWN_SYMBOL)
    return chr(code)


def _equation(element: Any) -> str:
    """On one line, as it would be typed: (a+b)/2, x^2."""
    name = str(element.tag).rpartition("}")[2]
    if name == "t":
        return element.text or ""
    parts = [_equation(child) for child in _shown(element) if not str(child.tag).endswith("Pr")]
    text = "".join(parts)

    def sign(setting: str, default: str) -> str:
        given = _value(element, f"{_M}{name}Pr/{_M}{setting}", _M)
        return default if given is None else given

    if name == "d":
        return sign("begChr", "(") + sign("sepChr", "|").join(parts) + sign("endChr", ")")
    if name in ("nary", "rad"):
        return (sign("chr", "∫") if name == "nary" else "√") + text
    if name in ("m", "mr", "eqArr", "func"):
        return " ".join(parts)
    if text and (name == "num" or name in _MATH_OPENINGS):
        return _MATH_OPENINGS.get(name, "") + (text if text.isalnum() else f"({text})")
    return text
