import argparse
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from tqdm import tqdm

from ..collection import executors
from ..collection.output import OutputFolder
from ..collection.records import Shard, check_unchanged, read_shards, size_of, state_of
from ..collection.worker import Job, load_model
from ..errors import CutShortError, DelimError
from ..files import STDIN, Source, find_files
from ..inputs.essays import EssayReader
from ..inputs.folders import files_to_read
from ..manifests import ERROR_LOG, SUFFIXES, refuse_unfinished
from .console import (
    add_encoding,
    add_functions,
    add_model,
    add_text_options,
    add_traces,
    positive,
    tell,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source",
        metavar="IN",
        help="a file, folder or glob of essays, in any form that parse takes",
    )
    parser.add_argument("output", type=Path, metavar="OUT", help="a folder for the shards")
    parser.add_argument("--format", choices=list(SUFFIXES), default="jsonl")
    add_text_options(parser)
    add_functions(parser)
    add_traces(parser)
    parser.add_argument(
        "--shard-size",
        type=positive,
        default=250_000,
        metavar="N",
        help="in characters of input; default: %(default)s",
    )
    parser.add_argument(
        "--workers", type=positive, metavar="N", help="default: 1, or on Ray every core"
    )
    parser.add_argument("--ray", metavar="ADDRESS", help="a Ray cluster, or local to start one")
    add_model(parser)
    add_encoding(parser)


def _sources(source: str, output: Path, reader: EssayReader) -> list[Source]:
    if source == STDIN or (
        os.path.exists(source) and not os.path.isdir(source) and not os.path.isfile(source)
    ):
        raise DelimError("a run cannot resume from a pipe; save the input to a file")
    inside = output.resolve()
    found = find_files(source, tell, whole=False)
    outside = [file for file in found if not Path(file.path).resolve().is_relative_to(inside)]
    paths = [os.path.abspath(file.path) for file in files_to_read(outside, reader)]
    for folder in sorted(set(map(os.path.dirname, paths))):
        refuse_unfinished(folder, tell)
    if not paths:
        raise DelimError(f"all of {source} lies inside the output folder")
    top = source if os.path.isdir(source) else os.path.commonpath(map(os.path.dirname, paths))
    return [Source(path, Path(os.path.relpath(path, top)).as_posix()) for path in paths]


def _counted(shards: Iterable[Shard], counts: Counter[str]) -> Iterator[Shard]:
    for shard in shards:
        n_texts = sum(bool(record.text.strip()) for record in shard.records)
        counts.update(shards=1, texts=n_texts, unread=len(shard.faults))
        yield shard


def _report(folder: OutputFolder, counts: Counter[str], source: str) -> None:
    """A bad record is no failure. To lose the rest of a file, or to parse nothing, is one."""
    n_faults, cut_short = 0, []
    for fault in folder.faults():
        n_faults += 1
        cut_short += [fault] * fault.endswith(CutShortError.ENDING)
    if n_faults:
        tell(f"Bad records left out: {n_faults:,}. They are listed in {folder.path}/*{ERROR_LOG}")
    if cut_short:
        raise DelimError(f"{folder.path} lacks part of the input:\n" + "\n".join(cut_short))
    if counts["texts"] <= n_faults - counts["unread"]:
        raise DelimError(f"{source}: no text was parsed")


def run(args: argparse.Namespace) -> None:
    reader = EssayReader(tell, None, args.encoding, args.text_field, keeps_trees=False)
    sources = _sources(args.source, args.output, reader)
    model = os.path.abspath(args.model) if os.path.isdir(args.model) else args.model
    options = (model, args.beam_width, args.line_ends)
    job = Job(*options, load_model(*options)[1], args.format, args.functions, args.traces)
    settings = {
        "model or beam width": job.digest,
        "format": args.format,
        "shard size": args.shard_size,
        "text field": args.text_field,
        "encoding": args.encoding,
        "--functions": args.functions or None,
        "--traces": args.traces or None,
        "--line-ends": args.line_ends or None,
    }
    folder = OutputFolder(args.output, SUFFIXES[args.format])
    states = {source: state_of(source) for source in sources}
    counts: Counter[str] = Counter()
    shards = _counted(read_shards(states, args.shard_size, reader), counts)
    pending = (shard for shard in shards if not folder.is_done(shard.number))
    if args.ray:
        results = executors.run_on_ray(job, pending, args.ray, args.workers)
    elif (args.workers or 1) > 1:
        results = executors.run_in_pool(job, pending, args.workers)
    else:
        results = executors.run_here(job, pending)
    total = sum(map(size_of, sources))
    with (
        folder.claimed(settings, sources),
        tqdm(total=total, unit="B", unit_scale=True, mininterval=1) as bar,
    ):
        for shard, result in results:
            folder.write(shard.number, *result)
            for fault in result.faults:
                bar.write(fault, file=bar.fp)
            bar.update(shard.progress - bar.n)
        bar.update(total - bar.n)
        check_unchanged(states, sources)
        folder.finish(counts["shards"])
    _report(folder, counts, args.source)
