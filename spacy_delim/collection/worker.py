"""Turning one shard into the bytes of its files. This runs in whichever process is given it."""

import hashlib
import sys
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import srsly
from spacy.language import Language
from spacy.tokens import Doc, DocBin

from ..errors import DelimError
from ..files import json_line
from ..pipeline.loading import load_pipeline
from ..pipeline.parser import DelimiterParser
from ..pipeline.streaming import parse_text, sentences_in
from .records import Record, Shard

SUFFIXES = {"jsonl": ".jsonl", "brackets": ".mrg", "docbin": ".spacy"}
_LONG_RECORD = 200_000  # characters; a longer one is parsed piece by piece


class Job(NamedTuple):
    model: str
    beam_width: int | None
    digest: str
    format: str


class Result(NamedTuple):
    files: dict[str, bytes]  # by suffix; the one that marks the shard as done comes last
    faults: list[str]


@lru_cache(maxsize=1)
def load_model(model: str, beam_width: int | None) -> tuple[Language, str]:
    """The pipeline, once for each process, and a digest of all that decides its output."""
    if torch := sys.modules.get("torch"):  # its sums would round differently with more threads
        torch.set_num_threads(1)
    nlp = load_pipeline(model, beam_width)
    digest = hashlib.sha256(nlp.tokenizer.to_bytes(exclude=["vocab"]))  # type: ignore[union-attr]
    for name, component in nlp.pipeline:
        digest.update(name.encode())
        if isinstance(component, DelimiterParser):
            digest.update(component._network.digest() + str(component.beam_width).encode())
        elif hasattr(component, "to_bytes"):
            digest.update(component.to_bytes(exclude=["vocab"]))
    return nlp, digest.hexdigest()


def process_shard(job: Job, shard: Shard) -> Result:
    nlp, digest = load_model(job.model, job.beam_width)
    if digest != job.digest:
        raise DelimError(f"the model {job.model} is not the same on every worker")
    faults = list(shard.faults)
    # Without the zone, the vocabulary would keep every spelling of the collection.
    with nlp.memory_zone():
        write = _docbin if job.format == "docbin" else _lines
        return Result(write(nlp, shard.records, job.format, faults), faults)


def _docs(
    nlp: Language, records: list[Record], faults: list[str], longest: float
) -> Iterator[tuple[Record, Doc | None]]:
    """Each record with its Doc, or with None if it is too long to be one."""
    done = 0
    try:
        docs = iter(nlp.pipe(r.text for r in records if len(r.text) <= longest))
        for record in records:
            yield record, next(docs) if len(record.text) <= longest else None
            done += 1
    except (DelimError, MemoryError):
        raise
    except Exception as error:  # from any component; go on one by one, to find the record at fault
        if len(records) == 1:
            faults.append(f"{records[0].place}: {type(error).__name__}: {error}")
            return
        for record in records[done:]:
            yield from _docs(nlp, [record], faults, longest)


def _with(fields: dict[str, Any], key: str, value: Any) -> dict[str, Any]:
    while key in fields:  # a record's own field is never overwritten
        key = f"_{key}"
    return {**fields, key: value}


def _lines(
    nlp: Language, records: list[Record], format: str, faults: list[str]
) -> dict[str, bytes]:
    lines: list[str] = []
    trees: list[str] = []
    for record, doc in _docs(nlp, records, faults, _LONG_RECORD):
        sentences = parse_text(nlp, [record.text]) if doc is None else sentences_in(doc)
        if format == "jsonl":
            lines.append(
                json_line(_with(record.fields, "sentences", [s.to_json() for s in sentences]))
            )
        else:
            own = [str(sentence.tree) for sentence in sentences]
            lines.append(
                json_line(_with(record.fields, "trees", [len(trees), len(trees) + len(own)]))
            )
            trees += own
    files = {".jsonl": lines} if format == "jsonl" else {".index": lines, ".mrg": trees}
    return {
        suffix: "".join(f"{line}\n" for line in part).encode() for suffix, part in files.items()
    }


def _docbin(
    nlp: Language, records: list[Record], format: str, faults: list[str]
) -> dict[str, bytes]:
    docs = DocBin(store_user_data=True)
    for record, doc in _docs(nlp, records, faults, float("inf")):
        assert doc is not None
        try:
            srsly.msgpack_dumps(record.fields)
        except (OverflowError, ValueError, TypeError) as error:
            faults.append(f"{record.place}: a DocBin cannot hold one of its fields: {error}")
            continue
        doc.user_data.update(record.fields)
        docs.add(doc)
    return {".spacy": docs.to_bytes()}
