"""Reading a collection as records, and grouping them into shards, alike in every run."""

import json
import os
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ..errors import InputError
from ..files import checked_lines, decoding_fault, read_lines
from ..pipeline.streaming import pieces

_JSON_LINES = (".jsonl", ".ndjson")
_MAX_JSON_NESTING = 100


class Source(NamedTuple):
    path: str
    name: str  # within the collection


class Record(NamedTuple):
    place: str
    text: str
    fields: dict[str, Any]  # all that is kept beside the trees


class Shard(NamedTuple):
    number: int
    records: list[Record]
    faults: list[str]
    progress: float  # how many bytes of the collection lie before its end, roughly


def _json_records(
    source: Source, text_field: str, encoding: str | None
) -> Iterator[Record | InputError]:
    for number, line in enumerate(read_lines(source.path, encoding), 1):
        if not line.strip():
            continue
        try:
            if fault := decoding_fault(line, encoding):
                raise ValueError(fault)
            fields = json.loads(line)
            if not isinstance(fields, dict) or not isinstance(fields.get(text_field), str):
                raise ValueError(f"expected an object with a string under {text_field!r}")
            _check_nesting(fields)
            fields[text_field].encode()  # half a surrogate pair is no text
        except json.JSONDecodeError as error:
            yield InputError(source.name, number, f"not JSON: {error.msg}, column {error.colno}")
        except (ValueError, RecursionError) as error:
            yield InputError(source.name, number, str(error))
        else:
            yield Record(f"{source.name}, line {number}", fields[text_field], fields)


def _check_nesting(fields: dict[str, Any]) -> None:
    level: list[Any] = [fields]
    for _ in range(_MAX_JSON_NESTING):
        inner = (v for x in level for v in (x.values() if isinstance(x, dict) else x))
        level = [value for value in inner if isinstance(value, (dict, list))]
        if not level:
            return
    raise ValueError(f"the record is nested more than {_MAX_JSON_NESTING} levels deep")


def _text_records(source: Source, encoding: str | None) -> Iterator[Record]:
    def lines() -> Iterator[str]:
        return checked_lines(read_lines(source.path, encoding), source.name, encoding)

    size = sum(len(line) + 1 for line in lines())  # a file that does not decode is left out whole
    offset = 0
    for text in pieces(f"{line}\n" for line in lines()) if size else [""]:
        yield Record(source.name, text, {"id": source.name, "offset": offset, "text": text})
        offset += len(text)


def _records(
    source: Source, text_field: str, encoding: str | None
) -> Iterator[Record | InputError]:
    try:
        if source.name.lower().removesuffix(".gz").endswith(_JSON_LINES):
            yield from _json_records(source, text_field, encoding)
        else:
            yield from _text_records(source, encoding)
    except InputError as error:
        yield InputError(source.name, error.line, error.cause)


def size_of(source: Source) -> int:
    return os.path.getsize(source.path) if os.path.isfile(source.path) else 0


def read_shards(
    sources: Iterable[Source], size: int, text_field: str, encoding: str | None
) -> Iterator[Shard]:
    """Each shard holds about `size` characters."""
    records: list[Record] = []
    faults: list[str] = []
    number = filled = before = 0
    for source in sources:
        within = 0
        for item in _records(source, text_field, encoding):
            if isinstance(item, Record):
                records.append(item)
                weight = len(json.dumps(item.fields, ensure_ascii=False))
            else:
                faults.append(str(item))
                weight = len(faults[-1])
            filled, within = filled + weight, within + weight
            if filled >= size:
                yield Shard(number, records, faults, before + min(within, size_of(source)))
                records, faults, number, filled = [], [], number + 1, 0
        before += size_of(source)
    if records or faults:
        yield Shard(number, records, faults, before)
