"""Turning one shard into the bytes of its files. This runs in whichever process is given it."""

import hashlib
import sys
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import srsly
from spacy.tokens import DocBin

from ..errors import DelimError
from ..inputs.essays import PLAIN_TEXT, WRITTEN, marks_of
from ..inputs.exact_json import json_line, plain
from ..inputs.rows import with_field
from ..pipeline.parser import DelimiterParser
from .parsing import Parsed, TextParser, sentence_record
from .records import Record, Shard

_LONG_RECORD = 200_000  # characters; a longer one is parsed piece by piece


class Job(NamedTuple):
    model: str
    beam_width: int | None
    line_ends: bool
    digest: str
    format: str
    functions: bool
    traces: bool


class Result(NamedTuple):
    files: dict[str, bytes]  # by suffix; the one that marks the shard as done comes last
    faults: list[str]


@lru_cache(maxsize=1)
def load_model(model: str, beam_width: int | None, line_ends: bool) -> tuple[TextParser, str]:
    """The pipeline, once for each process, and a digest of all that decides its output."""
    if torch := sys.modules.get("torch"):  # its sums would round differently with more threads
        torch.set_num_threads(1)
    parser = TextParser(model, beam_width, line_ends=line_ends)
    nlp = parser.nlp
    digest = hashlib.sha256(nlp.tokenizer.to_bytes(exclude=["vocab"]))  # type: ignore[union-attr]
    for name, component in nlp.pipeline:
        digest.update(name.encode())
        if isinstance(component, DelimiterParser):
            digest.update(component._network.digest() + str(component.beam_width).encode())
        elif hasattr(component, "to_bytes"):
            digest.update(component.to_bytes(exclude=["vocab"]))
    return parser, digest.hexdigest()


def process_shard(job: Job, shard: Shard) -> Result:
    parser, digest = load_model(job.model, job.beam_width, job.line_ends)
    if digest != job.digest:
        raise DelimError(f"the model {job.model} is not the same on every worker")
    faults = list(shard.faults)
    write = _docbin if job.format == "docbin" else _lines
    return Result(write(parser, shard.records, job, faults), faults)


def _docs(
    parser: TextParser, records: list[Record], faults: list[str], longest: float
) -> Iterator[tuple[Record, Parsed | None]]:
    """Each record with its Doc, or with None if it is too long to be one."""
    done = 0
    try:
        short = (record for record in records if len(record.text) <= longest)
        docs = parser.docs([parser.laid_out(record.text, record.blocks) for record in short])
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
            yield from _docs(parser, [record], faults, longest)


def _lines(
    parser: TextParser, records: list[Record], job: Job, faults: list[str]
) -> dict[str, bytes]:
    lines: list[str] = []
    trees: list[str] = []
    for record, doc in _docs(parser, records, faults, _LONG_RECORD):
        passages = parser.passages([record.text], record.blocks)
        parts = (doc for passage in passages for doc in parser.docs([passage]))
        sentences = parser.sentences(parts if doc is None else [doc])
        if job.format == "jsonl":
            parsed = [
                sentence_record(sentence, job.functions, job.traces) for sentence in sentences
            ]
            lines.append(json_line(with_field(record.fields, "sentences", parsed)))
        else:
            marks = marks_of(found := list(sentences))
            own, first = [sentence.tree for sentence in found if sentence.tree], len(trees)
            trees += [tree.to_string(functions=True, traces=job.traces) for tree in own]
            sure = [[round(node.confidence or 0, 4) for node in tree.subtrees()] for tree in own]
            fields = with_field(record.fields | marks, "confidence", sure)
            lines.append(json_line(with_field(fields, "trees", [first, len(trees)])))
    files = {".jsonl": lines} if job.format == "jsonl" else {".index": lines, ".mrg": trees}
    return {
        suffix: "".join(f"{line}\n" for line in part).encode() for suffix, part in files.items()
    }


def _docbin(
    parser: TextParser, records: list[Record], job: Job, faults: list[str]
) -> dict[str, bytes]:
    docs = DocBin(store_user_data=True)
    for record, parsed in _docs(parser, records, faults, float("inf")):
        assert parsed is not None
        try:
            srsly.msgpack_dumps(fields := plain(record.fields))
        except (OverflowError, ValueError, TypeError) as error:
            faults.append(f"{record.place}: a DocBin cannot hold one of its fields: {error}")
            continue
        doc = parser.marked(parsed)
        if fields.pop(PLAIN_TEXT, None) is not None or parsed.passage.source is not None:
            fields[WRITTEN] = record.text_field
        doc.user_data.update(fields)
        docs.add(doc)
    return {".spacy": docs.to_bytes()}
