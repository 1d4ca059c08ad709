"""How complexity measures agree with NeoSCA's on gold trees, and with our own from parsed text."""

import argparse
import csv
import subprocess
import tempfile
from pathlib import Path

import numpy

from spacy_delim import measure, read_trees
from spacy_delim.evaluation.tables import markdown_table
from spacy_delim.pipeline.loading import load_pipeline
from spacy_delim.query.complexity import DEFINITIONS, INDICES
from spacy_delim.training.evaluate import as_typed
from spacy_delim.training.treebanks import masc


def against_neosca(command, documents, gold):
    with tempfile.TemporaryDirectory() as folder:
        names = [f"{i}.txt" for i in range(len(documents))]
        for name, trees in zip(names, documents):
            lines = (tree if tree.label == "ROOT" else f"(ROOT {tree})" for tree in trees)
            Path(folder, name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
        subprocess.run([command, *names, "--no-parse", "--quiet"], cwd=folder, check=True)
        with Path(folder, "result.csv").open() as stream:
            theirs = list(csv.DictReader(stream))
    return {
        name: {
            "ours": sum(row[name] for row in gold),
            "NeoSCA": sum(int(float(row[name])) for row in theirs),
            "documents equal": sum(a[name] == float(b[name]) for a, b in zip(gold, theirs)),
        }
        for name in DEFINITIONS
    }


def correlations(model, documents, gold):
    nlp = load_pipeline(model)
    typed = ([zip(*as_typed(tree.words, tree.tags)) for tree in trees] for trees in documents)
    texts = (
        ["".join(word + " " * space for word, space in pairs) for pairs in text] for text in typed
    )
    parsed = [measure(nlp.pipe(sentences)) for sentences in texts]
    columns = {
        name: [[row[name] or 0 for row in rows] for rows in (gold, parsed)]
        for name in [*INDICES, "yngve_mean", "frazier_mean"]
    }
    return {name: float(numpy.corrcoef(pair)[0, 1]) for name, pair in columns.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("masc", type=Path, help="the treebank's folder")
    parser.add_argument("--neosca", metavar="COMMAND", help="the path of nsca")
    parser.add_argument("--models", nargs="*", default=["en_fast", "en_accurate"])
    args = parser.parse_args()
    documents = [list(read_trees(path, skip_malformed=True)) for path in masc(args.masc)["test"]]
    gold = list(map(measure, documents))
    print(f"{len(documents)} documents")
    if args.neosca:
        print(markdown_table("count", against_neosca(args.neosca, documents, gold)))
    if args.models:
        print(
            markdown_table(
                "Pearson's r", {m: correlations(m, documents, gold) for m in args.models}
            )
        )


if __name__ == "__main__":
    main()
