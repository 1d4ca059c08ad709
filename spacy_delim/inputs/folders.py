"""Which of a folder's files are read. None is left out in silence, and no essay counts twice."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from ..errors import InputError
from ..files import Source
from ..lines import read_lines
from ..manifests import ERROR_LOG
from ..trees.reader import TreeReader
from .essays import Essay, EssayReader, is_shard

_ESSAY_SUFFIXES = (".txt", ".docx")
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl")
_ABOUT = re.compile(r"(?i)readme|licen[cs]e|copying|notice|changelog")
_OPENING = 200  # letters, by which a text is known again
_NO_LETTER = re.compile(r"[\W\d_]+")


def files_to_read(found: Sequence[Source], reader: EssayReader) -> Iterator[Source]:
    in_folders = [s for s in found if s.in_folder and not _is_beside_shard(s)]
    parsed = set(filter(reader.holds_trees, in_folders))
    reasons = {}
    if parsed and (others := [source for source in in_folders if source not in parsed]):
        # A treebank's folder has files such as a licence, which nobody means to parse.
        is_treebank = sum(not is_shard(source) for source in parsed) > len(others)
        trees = TreeReader([], skip_malformed=True, encoding=reader.encoding)
        quiet = replace(reader, note=lambda message: None, trees=trees)
        for source in others:
            has_essays = source.suffix in _TABLE_SUFFIXES and _opening(source, quiet)
            is_other = is_treebank and not (source.suffix in _ESSAY_SUFFIXES or has_essays)
            if is_other or _ABOUT.fullmatch(Path(source.path).stem):
                reasons[source] = "it holds no trees"
        texts = [source for source in others if source not in reasons]
        reasons |= _repeats([s for s in in_folders if s in parsed], texts, quiet)
    for source in found:
        if source in reasons:
            reader.note(f"{source.path}: left out, since {reasons[source]}")
        elif not _is_beside_shard(source) or source.path.endswith(ERROR_LOG):
            yield source


def _is_beside_shard(source: Source) -> bool:
    return source.suffix in (".index", ".log") and is_shard(source)


def _repeats(parsed: list[Source], texts: list[Source], reader: EssayReader) -> dict[Source, str]:
    """Trees that were saved beside their essays give way to them, and texts to a treebank."""
    openings: dict[str, list[Source]] = {}
    for source in texts:
        openings.setdefault(_opening(source, reader), []).append(source)
    reasons: dict[Source, str] = {}
    saved_runs: dict[Path | None, list[Source]] = {}
    for source in parsed if texts else ():
        # All the shards of a run of `corpus` go with its first.
        folder = Path(source.path).parent if is_shard(source) else None
        same = saved_runs.get(folder) or _texts_in(_opening(source, reader), openings)
        if same and reader.keeps_trees and _is_annotated(source, reader):
            reasons |= dict.fromkeys(same, f"{source.path} holds its trees")
        elif same:
            reasons[source] = f"it holds the trees of {same[0].path}; name it to read them"
            saved_runs |= {folder: same} if folder else {}
    return reasons


def _texts_in(opening: str, openings: dict[str, list[Source]]) -> list[Source]:
    """The text that these letters open with. After a short one must come another, or nothing."""
    found: list[Source] = []
    for size in range(len(opening), 0, -1):
        if (same := openings.get(opening[:size])) is not None:
            rest = opening[size:]
            if not rest or size >= _OPENING / 5 or any(_agree(rest, other) for other in openings):
                found = same
            break
    return found


def _agree(first: str, second: str) -> bool:
    return bool(second) and first[: len(second)] == second[: len(first)]


def _opening(source: Source, reader: EssayReader) -> str:
    letters = ""
    try:
        for text in _texts(reader.read([source])):
            letters += _NO_LETTER.sub("", text[: 10 * _OPENING]).lower()
            if len(letters) >= _OPENING:
                break
    except InputError:
        pass  # it is reported when its turn comes
    return letters[:_OPENING]


def _texts(items: Iterable[Essay | InputError]) -> Iterator[str]:
    for essay in (item for item in items if isinstance(item, Essay)):
        yield from essay.lines or ("".join(s.tree.words) for s in essay.sentences if s.tree)


def _is_annotated(source: Source, reader: EssayReader) -> bool:
    """Whether its trees have what `parse` never writes: a bare wrapper, or empty elements."""
    if reader.holds_docs(source) or is_shard(source):
        return False
    lines = islice(read_lines(source, reader.encoding), 200)
    return any(re.match(r"\(\s*(\(|$)|[^{].*\(-NONE- ", line) for line in lines)
