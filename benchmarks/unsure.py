"""The share of sentences that `measure` calls unsure, and how many of their phrases are right."""

import argparse
from collections import Counter, defaultdict

from spacy_delim.collection.study import is_unsure
from spacy_delim.corpora.stored import read_sentences
from spacy_delim.evaluation.brackets import Counts, judge
from spacy_delim.evaluation.params import COLLINS
from spacy_delim.pipeline.loading import load
from spacy_delim.training.evaluate import parse_gold_tokens


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="such as corpus/en/dev/masc.spacy")
    parser.add_argument("--model", default="en_fast")
    args = parser.parse_args()
    nlp = load(args.model, dependencies=False)
    gold = list(read_sentences(args.corpus, nlp.vocab))
    sentences, brackets = Counter(), defaultdict(Counts)
    for (words, wanted), found in zip(gold, parse_gold_tokens(nlp, gold)):
        kind = "unsure" if is_unsure(found.to_tree(words)) else "others"
        sentences[kind] += 1
        brackets[kind].add(judge(wanted, found.brackets, COLLINS).counts)
    for kind, counts in brackets.items():
        print(f"{kind}: {sentences[kind] / len(gold):.1%}, with {counts.precision:.1%} right")


if __name__ == "__main__":
    main()
