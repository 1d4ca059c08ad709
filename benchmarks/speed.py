"""Speed, latency, start-up, memory and size of the bundled models and their peers, in one run."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from spacy_delim.corpora.stored import read_corpus_trees
from spacy_delim.evaluation.tables import markdown_table
from spacy_delim.ml.bundled import MODELS

ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "MKL", "OPENBLAS")}
# SuPar's own checkpoints, which train_peers.py has just written, are pickles.
PEER_SETTINGS = {"TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD": "1"}


class Process:
    def __init__(self, python, *arguments, **more):
        command = [python, Path(__file__).with_name("contestants.py"), *map(str, arguments)]
        settings = os.environ | ONE_THREAD | (PEER_SETTINGS if arguments[0] == "supar" else {})
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        started = time.perf_counter()
        self.process = subprocess.Popen(command, env=settings | more, **pipes)
        if self.process.stdout.readline() != "ready\n":
            sys.exit(f"{arguments} did not start")
        self.start_up = time.perf_counter() - started

    def send(self, measure, sentences):
        print(json.dumps([measure, sentences]), file=self.process.stdin, flush=True)

    def receive(self):
        return float(self.process.stdout.readline())

    def ask(self, measure, sentences=()):
        self.send(measure, sentences)
        return self.receive()

    def close(self):
        self.process.communicate()


def contestants(args):
    """Each one's command, files, and whether it is quick enough to parse the whole text."""
    found = {}
    for name in ("en_fast", "en_accurate"):
        found[name] = ((sys.executable, "pipeline", name, 0), MODELS / name, name == "en_fast")
        if args.earlier:
            command = (args.earlier, "pipeline", name, 0)
            found[f"{name}, earlier"] = (command, None, name == "en_fast")
    found["en_core_web_sm"] = (
        (sys.executable, "pipeline", "en_core_web_sm", args.sm),
        Path(args.sm),
        True,
    )
    for name, python in (("stanza", args.stanza), ("supar", args.supar)):
        if python:
            found[name] = ((python, name, name, args.peers), Path(args.peers, f"{name}.pt"), False)
    return {name: found[name] for name in found if not args.only or name in args.only}


def run_round(name, command, whole_text, text, twenty_words):
    process = Process(*command)
    figures = {"start (s)": process.start_up, "words/s": process.ask("throughput", text)}
    if command[1] == "pipeline" and name != "en_core_web_sm":
        with tempfile.TemporaryDirectory() as folder:
            (fresh := Process(*command, NUMBA_CACHE_DIR=folder)).close()
        figures["very first tree (s)"] = fresh.start_up
    figures["latency (ms)"] = process.ask("latency", twenty_words)
    figures["memory (MB)"] = process.ask("peak_memory")
    if "," not in name:
        pair = [Process(*command), Process(*command)]
        for one in pair:
            one.send("throughput", text)
        figures["words/s, two processes"] = 2 * min(one.receive() for one in pair)
        for one in pair:
            one.close()
    extras = {
        "en_fast": ["n_process", "long_sentences", "walking", "decoding_share"],
        "en_fast, earlier": ["n_process"],
        "en_accurate": ["n_process"],
    }
    figures |= {measure: process.ask(measure, whole_text) for measure in extras.get(name, [])}
    process.close()
    return figures


def spread(values):
    digits = 0 if min(values) >= 100 else 2
    if len(values) == 1:
        return f"{values[0]:,.{digits}f}"
    return "{:,.{d}f} ({:,.{d}f} to {:,.{d}f})".format(
        statistics.median(values), min(values), max(values), d=digits
    )


def megabytes(path):
    return sum(file.stat().st_size for file in [path, *path.rglob("*")] if file.is_file()) / 10**6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="such as corpus/en/test/masc.spacy")
    parser.add_argument("--sm", default="en_core_web_sm", help="its package or folder")
    parser.add_argument("--earlier", metavar="PYTHON", help="one with another release of ours")
    parser.add_argument("--stanza", metavar="PYTHON", help="an interpreter that has Stanza")
    parser.add_argument("--supar", metavar="PYTHON", help="an interpreter that has SuPar")
    parser.add_argument("--peers", default="training/peers", help="what train_peers.py wrote")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--slow-rounds", type=int, help="if slow parsers are to join fewer")
    parser.add_argument("--every", type=int, default=50, help="slow parsers get every Nth sentence")
    parser.add_argument("--only", nargs="+", metavar="NAME")
    parser.add_argument("--output", help="a JSON file for every round's figures")
    args = parser.parse_args()
    text = [tree.words for tree in read_corpus_trees(args.corpus)]
    twenty_words = [words for words in text if len(words) == 20][:20]
    chosen, results = contestants(args), defaultdict(lambda: defaultdict(list))
    for number in range(args.rounds):
        for name, (command, _, is_quick) in chosen.items():
            if not is_quick and args.slow_rounds is not None and number >= args.slow_rounds:
                continue
            samples = (text, twenty_words) if is_quick else (text[:: args.every], twenty_words[:5])
            figures = run_round(name, command, text, *samples)
            print(name, figures, file=sys.stderr)
            for measure, value in figures.items():
                results[name][measure].append(value)
    rows = {name: {m: spread(values) for m, values in row.items()} for name, row in results.items()}
    for name, row in rows.items():
        _, files, _ = chosen[name]
        row["size (MB)"] = megabytes(files) if files and files.exists() else ""
    print(markdown_table("parser", rows))
    if args.output:
        Path(args.output).write_text(json.dumps(results))


if __name__ == "__main__":
    main()
