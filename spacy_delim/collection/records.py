"""Reading a collection as records, and grouping them into shards, alike in every run."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ..errors import InputError
from ..files import Source
from ..inputs.blocks import Block
from ..inputs.essays import PLAIN_TEXT, Essay, EssayReader
from ..inputs.exact_json import json_line
from ..inputs.layout import cut


class Record(NamedTuple):
    place: str
    text: str
    fields: dict[str, Any]  # all that is kept beside the trees
    text_field: str
    blocks: Sequence[Block]


class Shard(NamedTuple):
    number: int
    records: list[Record]
    faults: list[str]
    progress: float  # how many bytes of the collection lie before its end, roughly


def _records(source: Source, reader: EssayReader) -> Iterator[Record | InputError]:
    for essay in reader.read([source]):
        if isinstance(essay, InputError):
            yield essay
        elif essay.lines is None:
            yield essay.fault("it holds trees, not text")
        elif essay.record is not None:
            [key] = essay.record.keys() - essay.fields.keys()
            text = "\n".join(essay.lines) if essay.has_markup else essay.record[key]
            fields = essay.record | {PLAIN_TEXT: text} if essay.has_markup else essay.record
            yield Record(f"{essay.file}, line {essay.row}", text, fields, key, essay.blocks)
        else:
            try:
                size = sum(len(line) + 1 for line in essay.lines)  # a bad file is left out whole
            except InputError as error:
                yield error
                continue
            for again in reader.read([source]):
                if isinstance(again, Essay):
                    yield from _text_records(again, size)


def _text_records(essay: Essay, size: int) -> Iterator[Record]:
    offset = 0
    lines = (f"{line}\n" for line in essay.lines or ())
    for text, blocks in cut(lines, essay.blocks) if size else [("", [])]:
        fields = {"id": essay.file, "offset": offset, "text": text}
        yield Record(essay.file, text, fields, "text", blocks)
        offset += len(text)


def size_of(source: Source) -> int:
    return os.path.getsize(source.path) if os.path.isfile(source.path) else 0


def state_of(source: Source) -> tuple[int, ...] | None:
    """What any change to the file changes."""
    try:
        status = os.stat(source.path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def read_shards(states: dict[Source, Any], size: int, reader: EssayReader) -> Iterator[Shard]:
    """Each shard holds about `size` characters. `states` has each file's from the run's start."""
    records: list[Record] = []
    faults: list[str] = []
    number = filled = before = 0
    for source in states:
        within = 0
        for item in _records(source, reader):
            if isinstance(item, Record):
                records.append(item)
                weight = len(json_line(item.fields))
            else:
                faults.append(str(item))
                weight = len(faults[-1])
            filled, within = filled + weight, within + weight
            if filled >= size:
                check_unchanged(states, [source])
                yield Shard(number, records, faults, before + min(within, size_of(source)))
                records, faults, number, filled = [], [], number + 1, 0
        check_unchanged(states, [source])
        before += size_of(source)
    if records or faults:
        yield Shard(number, records, faults, before)


def check_unchanged(states: dict[Source, Any], sources: Iterable[Source]) -> None:
    for source in sources:
        if state_of(source) != states[source]:
            cause = (
                "it changed during the run. Restore it and run again, or give a new output folder"
            )
            raise InputError(source.path, None, cause)
