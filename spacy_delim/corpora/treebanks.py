"""Known treebanks: where their files lie, and how they split."""

import re
import zlib
from collections.abc import Callable
from pathlib import Path

from ..errors import InputError
from .keyaki import CLOSED

Splits = dict[str, list[Path]]


def _files(folder: Path, pattern: str) -> list[Path]:
    files = sorted(folder.glob(pattern))
    if not files:
        raise InputError(str(folder), None, f"no files match {pattern}")
    return files


def _group(files: list[Path], split_of: Callable[[Path], str | None]) -> Splits:
    splits: Splits = {}
    for path in files:
        if (split := split_of(path)) is not None:
            splits.setdefault(split, []).append(path)
    return splits


def _by_checksum(path: Path) -> str:
    return {0: "dev", 1: "test", 2: "test"}.get(zlib.crc32(path.name.encode()) % 20, "train")


def masc(folder: Path) -> Splits:
    return _group(_files(folder, "masc/annotations/Penn_Treebank/*/*.mrg"), _by_checksum)


def craft(folder: Path) -> Splits:
    split_of = {
        article: split
        for split in ("train", "dev", "test")
        for article in _files(folder, f"articles/ids/craft-ids-{split}.txt")[0].read_text().split()
    }
    files = _files(folder, "structural-annotation/treebank/penn/*.tree")
    return _group(files, lambda path: split_of.get(path.stem))


def mctb(folder: Path) -> Splits:
    files = _files(folder, "data/MCTB_en/*.cleaned.txt")
    return _group(files, lambda path: f"mctb/{path.name.partition('.')[0]}")


def gum(folder: Path) -> Splits:
    genres = ("academic", "court", "news", "interview")  # those whose text is openly licensed
    return {"train": [f for genre in genres for f in _files(folder, f"const/GUM_{genre}_*.ptb")]}


def keyaki(folder: Path) -> Splits:
    # Those whose text is openly licensed.
    genres = ("aozora_", "diet_", "misc_", "textbook_TANAKA", "wikipedia_")
    files = [f for f in _files(folder, "treebank/*.psd") if f.name.startswith(genres)]
    return _group([f for f in files if not f.name.startswith(CLOSED)], _by_checksum)


def icepahc(folder: Path) -> Splits:
    held_out = {"mamma": "dev", "ofsi": "test"}  # the two texts of 2008
    files = _files(folder, "finished/*.psd")
    return _group(files, lambda path: held_out.get(path.name.split(".")[1], "train"))


def icon(folder: Path) -> Splits:
    return {s: _files(folder, f"id/constituency/{s}.txt") for s in ("train", "dev", "test")}


def _by_number(folder: Path, name: str, ranges: dict[str, list[range]]) -> Splits:
    """Split the files whose names match, in any case and at any depth, by their number."""
    numbered = {
        path: int(found[1])
        for path in _files(folder, "**/*")
        if (found := re.fullmatch(name, path.name, re.IGNORECASE))
    }
    split_of = {n: split for split, parts in ranges.items() for part in parts for n in part}
    splits = _group(list(numbered), lambda path: split_of.get(numbered[path]))
    if missing := [split for split in ranges if split not in splits]:
        raise InputError(str(folder), None, f"no {missing[0]} files with names like {name}")
    return splits


def ptb(folder: Path) -> Splits:
    sections = {"train": [range(2, 22)], "dev": [range(22, 23)], "test": [range(23, 24)]}
    return _by_number(folder, r"wsj_(\d\d)\d\d\.mrg", sections)


def ctb(folder: Path) -> Splits:
    articles = {
        "train": [range(1, 271), range(440, 1152)],
        "dev": [range(301, 326)],
        "test": [range(271, 301)],
    }
    return _by_number(folder, r"chtb_(\d+)\.fid", articles)


LAYOUTS = {f.__name__: f for f in (masc, craft, mctb, gum, keyaki, icepahc, icon, ptb, ctb)}
OPEN_ENGLISH = ("masc", "craft", "gum")  # the bundled models' training data
