"""Words a second on a GPU, and how many trees are those of the CPU. Any warning is an error."""

import argparse
import warnings

import spacy
from contestants import Pipeline, throughput, timed
from speed import spread

from spacy_delim.corpora.stored import read_corpus_trees
from spacy_delim.evaluation.tables import markdown_table


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="such as corpus/en/train/masc.spacy")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    trees = read_corpus_trees(args.corpus)
    sentences, n_words = [tree.words for tree in trees], sum(len(tree.words) for tree in trees)
    texts = [" ".join(tree.text for tree in trees[i : i + 20]) for i in range(0, len(trees), 20)]
    del trees
    on_cpu, rows = {name: Pipeline(name, 0) for name in ("en_fast", "en_accurate")}, {}
    spacy.require_gpu()
    warnings.simplefilter("error")
    for name, other in on_cpu.items():
        own = Pipeline(name, 0)
        ours, theirs = (p.parse(p.prepare(sentences[::20])) for p in (own, other))
        same = sum(a._.trees == b._.trees for a, b in zip(ours, theirs)) / len(ours)
        tokens = [throughput(own, sentences) for _ in range(args.rounds)]
        raw = [n_words / timed(sum, map(len, own.nlp.pipe(texts))) for _ in range(args.rounds)]
        rows[name] = {"tokens": spread(tokens), "raw text": spread(raw), "same (%)": 100 * same}
    print(markdown_table("model", rows))


if __name__ == "__main__":
    main()
