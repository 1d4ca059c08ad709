"""How complexity indices from parsed text agree with those from gold trees."""

import argparse
from pathlib import Path

import numpy

from spacy_delim import measure, read_trees
from spacy_delim.evaluation.tables import markdown_table
from spacy_delim.pipeline.loading import load_pipeline
from spacy_delim.query.complexity import INDICES
from spacy_delim.training.evaluate import as_typed
from spacy_delim.training.treebanks import masc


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
    parser.add_argument("--models", nargs="+", default=["en_fast", "en_accurate"])
    args = parser.parse_args()
    documents = [list(read_trees(path, skip_malformed=True)) for path in masc(args.masc)["test"]]
    gold = list(map(measure, documents))
    print(f"{len(documents)} documents")
    rows = {model: correlations(model, documents, gold) for model in args.models}
    print(markdown_table("Pearson's r", rows))


if __name__ == "__main__":
    main()
