"""How complexity indices from parsed text agree with those from gold trees."""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy

from spacy_delim import measure, read_trees
from spacy_delim.corpora.treebanks import masc
from spacy_delim.english.complexity import INDICES
from spacy_delim.english.fine import DEFINITIONS as FINE
from spacy_delim.evaluation.tables import markdown_table
from spacy_delim.pipeline.loading import load
from spacy_delim.training.evaluate import as_typed


def figures(item):
    """The indices, and each finer count for a word."""
    row = measure(item, fine=True)
    indices = {name: row[name] or 0 for name in [*INDICES, "yngve_mean", "frazier_mean"]}
    return row, indices | {name: (row[name] or 0) / row["W"] for name in FINE}


def typed(tree):
    return "".join(word + " " * space for word, space in zip(*as_typed(tree.words, tree.tags)))


def agreement(model, documents, gold):
    nlp = load(model, dependencies=False)
    parsed = [figures(nlp.pipe(map(typed, trees))) for trees in documents]
    for name in gold[0][1]:
        if all(row.get(name, 0) is None for row, _ in parsed):
            continue  # the count needs function tags, and the model has none
        pair = [[rates[name] for _, rates in side] for side in (gold, parsed)]
        cells = {f"{model}, r": float(numpy.corrcoef(pair)[0, 1])}
        if name in FINE:
            wanted, found = (sum(row[name] or 0 for row, _ in side) for side in (gold, parsed))
            cells |= {"gold": wanted, f"{model}, found": found}
        yield name, cells


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("masc", type=Path, help="the treebank's folder")
    parser.add_argument("--models", nargs="+", default=["en_fast", "en_accurate"])
    parser.add_argument("--split", default="test", choices=["dev", "test"])
    args = parser.parse_args()
    paths = masc(args.masc)[args.split]
    documents = [list(read_trees(path, functions=True, skip_malformed=True)) for path in paths]
    gold, rows = list(map(figures, documents)), defaultdict(dict)
    for model in args.models:
        for name, cells in agreement(model, documents, gold):
            rows[name] |= cells
    print(f"{len(documents)} documents")
    for is_fine in (False, True):
        print(markdown_table("", {k: v for k, v in rows.items() if (k in FINE) == is_fine}), "\n")


if __name__ == "__main__":
    main()
