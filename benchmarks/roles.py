"""Verb, role and head word from a model's trees, against those from the gold trees."""

import argparse
from collections import Counter, defaultdict

from spacy.vocab import Vocab

import spacy_delim
from spacy_delim.corpora.stored import read_sentences
from spacy_delim.english.dependencies import dependencies
from spacy_delim.evaluation.brackets import Counts
from spacy_delim.evaluation.tables import markdown_table
from spacy_delim.training.evaluate import parse_gold_tokens
from spacy_delim.trees.tree import leaves

SINGLE, LISTS = ("subject", "predicate", "recipient", "particle"), ("objects", "complements")


def triples(tree):
    places, heads = {id(w): i for i, w in enumerate(leaves(tree))}, dependencies(tree).heads

    def head(node):
        own = [places[id(word)] for word in leaves(node)]
        return next(i for i in own if heads[i] == i or not own[0] <= heads[i] <= own[-1])

    for found in spacy_delim.roles(tree):
        fields = {name: [getattr(found, name)] for name in SINGLE}
        fields |= {name: getattr(found, name) for name in LISTS}
        fields["adjuncts"] = [node for own in found.adjuncts.values() for node in own]
        for role, nodes in fields.items():
            yield from ((role, head(found.verb), head(node)) for node in nodes if node)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="such as corpus/en/dev/masc.spacy")
    parser.add_argument("--models", nargs="+", default=["en_fast", "en_accurate"])
    args = parser.parse_args()
    gold, rows = list(read_sentences(args.corpus, Vocab())), {}
    for model in args.models:
        counts = defaultdict(Counts)
        parses = parse_gold_tokens(spacy_delim.load(model, dependencies=False), gold)
        for (words, right), parse in zip(gold, parses):
            wanted, found = (Counter(triples(own.to_tree(words))) for own in (right, parse))
            for key in wanted | found:
                for name in ("all", key[0]):
                    counts[name].add(Counts(min(wanted[key], found[key]), wanted[key], found[key]))
        total = counts.pop("all")
        rows[model] = {"P": 100 * total.precision, "R": 100 * total.recall, "F1": 100 * total.f1}
        rows[model] |= {name: 100 * counts[name].f1 for name in (*SINGLE, *LISTS, "adjuncts")}
    print(markdown_table("model", rows))


if __name__ == "__main__":
    main()
