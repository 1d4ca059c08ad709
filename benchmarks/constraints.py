"""F1 when a random share of the gold spans is given to the parser as constraints."""

import argparse
import random

import spacy
from spacy.tokens import Doc

from spacy_delim.corpora.stored import read_sentences
from spacy_delim.doc.gold import one_sentence
from spacy_delim.doc.storage import read_parses
from spacy_delim.evaluation.brackets import Counts, judge
from spacy_delim.evaluation.params import COLLINS


def with_spans(nlp, gold, share):
    draws = random.Random(0)
    for words, parse in gold:
        doc = one_sentence(Doc(nlp.vocab, words))
        extents = sorted({(start, end) for _, start, end in parse.brackets})
        doc.spans["given"] = [doc[a:b] for a, b in extents if draws.random() < share]
        yield doc


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="such as corpus/en/dev/masc.spacy")
    parser.add_argument("--model", default="en_fast")
    args = parser.parse_args()
    nlp = spacy.blank("en")
    nlp.add_pipe("delimiter_parser", config={"model": args.model, "constraints": "given"})
    gold = list(read_sentences(args.corpus, nlp.vocab))
    for share in (0, 0.1, 1):
        total = Counts()
        for (_, parse), doc in zip(gold, nlp.pipe(with_spans(nlp, gold, share))):
            total.add(judge(parse, read_parses(doc)[0].brackets, COLLINS).counts)
        print(f"{share:.0%} of the spans: F1 {100 * total.f1:.2f}")


if __name__ == "__main__":
    main()
