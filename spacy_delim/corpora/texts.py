"""The openly licensed English that models learn from besides the treebanks, source by source."""

import csv
import json
import lzma
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from ..errors import InputError
from .prepare import unpacked

PARAGRAPH, HEADING, ITEM, WRAPPED = "paragraph", "heading", "item", "wrapped"
BOOKS = (
    "ernest-hemingway_the-sun-also-rises",
    "frederik-pohl_short-fiction",
    "h-beam-piper_short-fiction",
    "mack-reynolds_short-fiction",
    "philip-k-dick_short-fiction",
    "robert-sheckley_short-fiction",
    "sinclair-lewis_babbitt",
)
TEXTBOOKS = tuple(
    f"{s}-book" for s in ("biology", "economics", "psychology", "sociology", "us-history")
)
# These share runs of twelve words with a dev or test set.
_OVERLAPPING = re.compile(r"/Post_Rate_Comm/|journal\.pbio\.0020(001|348)\.txt|/Academic/")
# The Canadian parliament's proceedings, in QMSum, are not free for commercial use.
_NOT_FREE = "covid_"
_MARKUP = re.compile(r"[{}\\|^=<>#`\ufffd]")
_STOP = re.compile(r"[.!?:][\"'”’)]*$")
_FRONT_MATTER = ("colophon", "imprint", "titlepage", "uncopyright", "halftitlepage", "endnotes")


class Block(NamedTuple):
    kind: str  # WRAPPED text has lines of a fixed width, and no mark between its paragraphs
    text: str


Document = list[Block]


def _files(folder: Path, pattern: str) -> list[Path]:
    files = [
        file
        for file in sorted(folder.glob(pattern))
        if not _OVERLAPPING.search(file.as_posix()) and not file.name.startswith(_NOT_FREE)
    ]
    if not files:
        raise InputError(str(folder), None, f"no files match {pattern}")
    return files


def _paragraphs(texts: Iterator[str] | list[str]) -> Document:
    return [Block(PARAGRAPH, " ".join(text.split())) for text in texts if text.strip()]


def _oanc(folder: Path, pattern: str) -> Iterator[Document]:
    for file in (file for file in _files(folder, pattern) if file.parent.name != "biomed"):
        text = file.read_text("utf-8", "replace")
        lines = [line.strip() for line in text.splitlines()]
        if max(map(len, lines)) < 400 or sum(len(line) > 200 for line in lines) < 3:
            yield [Block(WRAPPED, "\n".join(lines))]
            continue
        yield [
            Block(HEADING if len(line) < 60 and line[-1].isalnum() else PARAGRAPH, line)
            for line in lines
            if line
        ]


def _book(folder: Path) -> Iterator[Document]:
    for file in _files(folder, "src/epub/text/*.xhtml"):
        if file.stem not in _FRONT_MATTER:
            nodes = ((n.tag.partition("}")[2], n) for n in ElementTree.parse(file).iter())
            blocks = (
                Block(PARAGRAPH if tag == "p" else HEADING, "".join(node.itertext()))
                for tag, node in nodes
                if tag in ("p", "h2", "h3")
            )
            yield [
                Block(kind, " ".join(text.replace("\u2060", "").replace("\ufeff", "").split()))
                for kind, text in blocks
                if text.strip()
            ]


def _meetings(folder: Path, kind: str) -> Iterator[Document]:
    for file in _files(folder, f"data/{kind}/all/*.json"):
        turns = [turn["content"] for turn in json.loads(file.read_bytes())["meeting_transcripts"]]
        if kind == "Product":  # tokenized, with marks such as {vocalsound} and letters as T_V_
            turns = [re.sub(r"\{\w+\}|(?<=[A-Z])_", "", turn) for turn in turns]
            turns = [re.sub(r"\s+([,.?!])", r"\1", turn).lstrip(" ,.?!") for turn in turns]
        yield _paragraphs(turns)


def _column(folder: Path, pattern: str, name: str) -> Iterator[str]:
    for file in _files(folder, pattern):
        with file.open(encoding="utf-8", newline="") as stream:
            yield from (row[name] for row in csv.DictReader(stream))


def _persona_chat(folder: Path) -> Iterator[Document]:
    for part in ("test", "valid"):
        for talk in _column(folder, f"data/*_{part}.csv", "Best Generated Conversation"):
            yield _paragraphs(re.findall(r"^\W*User \d:\W*([^\[\n]*)$", talk, re.MULTILINE))


def _sotu(folder: Path) -> Iterator[Document]:
    for file in _files(folder, "data/*.txt"):
        if file.name >= "1950":
            text = re.sub(r"[\[(](Applause|Laughter)\.?[\])]", "", file.read_text("utf-8"))
            yield _paragraphs(text.splitlines())


def _casino(folder: Path) -> Iterator[Document]:
    for dialogue in json.loads(_files(folder, "data/split/casino_train.json")[0].read_bytes()):
        turns = [turn["text"] for turn in dialogue["chat_logs"]]
        yield _paragraphs([t for t in turns if not re.fullmatch(r"\w+-(Deal|Away)", t)])


def _clinc(folder: Path) -> Iterator[Document]:
    for rows in json.loads(_files(folder, "data/data_full.json")[0].read_bytes()).values():
        yield _paragraphs([text for text, _ in rows])


def _recipes(folder: Path) -> Iterator[Document]:
    for file in _files(folder, "content/*.md"):
        body = _markdown_body(file)
        parts = re.findall(r"^\s*(#+|[-*]|\d+\.)? *(\S.*(?:\n *[^-*#\d\s].*)*)", body, re.MULTILINE)
        yield [
            Block(
                PARAGRAPH if not mark else HEADING if "#" in mark else ITEM, " ".join(text.split())
            )
            for mark, text in parts
        ]


def _plain(
    pattern: str, breaks: str, dropped: str = "$^", every: int = 1
) -> Callable[[Path], Iterator[Document]]:
    def read(folder: Path) -> Iterator[Document]:
        for file in _files(folder, pattern)[::every]:
            text = re.sub(dropped, "", file.read_text("utf-8", "replace"))
            yield _paragraphs(re.split(breaks, text))

    return read


def _markdown(folder: Path, pattern: str) -> Iterator[Document]:
    for file in _files(folder, pattern):
        body = _markdown_body(file, r"|\{[:%{].*?\}+|<.*?>|\*")
        blocks = re.split(r"\n\s*\n|\n(?=\s*(?:-|\d+\.) )", body)
        blocks = [re.sub(r"^\s*(#+|[->]|\d+\.)\s*", "", block) for block in blocks]
        yield _paragraphs([b for b in blocks if not re.search(r"[\\|\[]|&\w+;|https?:", b)])


def _markdown_body(file: Path, dropped: str = "") -> str:
    body = file.read_text("utf-8", "replace").split("---", 2)[-1]
    return re.sub(r"\[(.*?)\]\(.*?\)", r"\1", re.sub(rf"!\[.*?\]\(.*?\)|\*\*|`{dropped}", "", body))


def read_sampled(folder: Path) -> Iterator[Document]:
    """What `sample` wrote, packed or not. A line with no stop is a heading, if it is short."""
    for file in _files(folder, "*.[tx][xz]*"):
        with (lzma.open if file.suffix == ".xz" else open)(file, "rt", encoding="utf-8") as stream:  # type: ignore[operator]
            text = re.sub(r"\s*\n\s*(?=[a-z])", " ", stream.read())  # such a line was wrapped
        lines = (line for _, line in _paragraphs(text.splitlines()) if not _MARKUP.search(line))
        yield [
            Block(HEADING if len(line) < 60 and not _STOP.search(line) else PARAGRAPH, line)
            for line in lines
            if len(line) < 60 or _STOP.search(line)
        ]


# Each genre's folders, and the reader of one.
GENRES: dict[str, tuple[tuple[str, ...], Callable[[Path], Iterator[Document]]]] = {
    "reports": (("oanc-technical",), lambda f: _oanc(f, "technical/**/*.txt")),
    "guides": (("oanc-written",), lambda f: _oanc(f, "written_2/**/*.txt")),
    "fiction": (BOOKS, _book),
    "committees": (("qmsum",), lambda f: _meetings(f, "Committee")),
    "meetings": (("qmsum",), lambda f: _meetings(f, "Product")),
    "small-talk": (("persona-chat",), _persona_chat),
    "speeches": (("sotu",), _sotu),
    "chat": (("casino",), _casino),
    "requests": (("clinc",), _clinc),
    "questions": (
        ("banking77",),
        lambda f: iter([_paragraphs(_column(f, "banking_data/*.csv", "text"))]),
    ),
    "recipes": (("recipes",), _recipes),
}
LAID_OUT = tuple(GENRES)  # these keep their headings and lists, which the sentence model needs
GENRES |= {
    "biomedicine": (("biomed",), _plain("technical/biomed/*.txt", r"\Z", r" ?\[[\d\s,-]*\]")),
    # Earlier novels are in MCTB's literature.
    "novels": (("novels",), _plain("corpus/*_19[012]?.txt", r"\n\s*\n", "_")),
    "textbooks": (TEXTBOOKS, lambda f: _markdown(f, "contents/*.md")),
    "blog": (("18f",), lambda f: _markdown(f, "content/**/*.md")),
    "economy": (("beige",), _plain("txt/**/*.txt", r"\n", every=3)),
}


def _sources(folder: Path, genre: str) -> list[Path]:
    places = (folder / name for name in GENRES[genre][0])
    return [p for p in places if p.is_dir() or p.with_name(f"{p.name}.zip").is_file()]


def genres_in(folder: Path, wanted: Sequence[str] | None) -> Sequence[str]:
    """Nothing, unless this is the folder of the open texts. A user's may have `novels` too."""
    if wanted:
        return wanted if any(_sources(folder, genre) for genre in wanted) else ()
    if not _sources(folder, "reports"):
        return ()
    return [genre for genre in GENRES if genre in LAID_OUT or _sources(folder, genre)]


def read_genre(folder: Path, genre: str) -> Iterator[Document]:
    """`folder` holds each source as a checkout or as the archive NAME.zip."""
    names, read = GENRES[genre]
    present = [] if genre in LAID_OUT else _sources(folder, genre)  # only these may be partly there
    sources = map(unpacked, present or [folder / name for name in names])
    return (document for source in sources for document in read(source) if document)
