"""The CPU time of `measure` on a table of essays, over that of parsing them and no more."""

import argparse
import csv
import tempfile
import time
from functools import partial
from itertools import cycle
from pathlib import Path

from speed import spread

from spacy_delim.cli import main as command
from spacy_delim.corpora.stored import read_corpus_trees
from spacy_delim.pipeline.loading import load


def essays(corpus, n_essays, n_words=300):
    sentences = cycle([tree.text for tree in read_corpus_trees(corpus)])
    for _ in range(n_essays):
        words = []
        while len(words) < n_words:
            words += next(sentences).split()
        yield " ".join(words)


def seconds(job):
    started = time.process_time()
    job()
    return time.process_time() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="such as corpus/en/test/masc.spacy")
    parser.add_argument("--essays", type=int, default=1000)
    parser.add_argument("--model", default="en_fast")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    texts = list(essays(args.corpus, args.essays))
    load(args.model, dependencies=False)(texts[0])  # compiling is no part of either
    ratios = {"measure": [], "measure --fine": []}
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "essays.csv")
        with table.open("w", encoding="utf-8", newline="") as stream:
            csv.writer(stream).writerows([("id", "text"), *enumerate(texts)])
        arguments = [str(table), "--model", args.model, "-o", f"{folder}/out.csv"]
        for _ in range(args.rounds):
            parsing = seconds(
                lambda: sum(map(len, load(args.model, dependencies=False).pipe(texts)))
            )
            print(f"parsing: {parsing:.1f} s")
            for name, own in ratios.items():
                own.append(seconds(partial(command, name.split() + arguments)) / parsing)
    for name, own in ratios.items():
        print(f"{name}: {spread(own)} times that")


if __name__ == "__main__":
    main()
