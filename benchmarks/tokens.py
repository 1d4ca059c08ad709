"""F1 of the tokens of a CoNLL-U file's sentences, by their characters."""

import argparse
from itertools import pairwise
from pathlib import Path

import conllu
import spacy

import spacy_delim
from spacy_delim.evaluation.brackets import Counts
from spacy_delim.pipeline.alignment import character_offsets


def extents(words):
    return set(pairwise(character_offsets([word for word in words if not word.isspace()])))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    sentences = conllu.parse(parser.parse_args().file.read_text("utf-8"))
    for name, nlp in (("spacy.blank", spacy.blank("en")), ("spacy_delim.load", spacy_delim.load())):
        c = Counts()
        for sentence in sentences:
            gold = extents(word["form"] for word in sentence if isinstance(word["id"], int))
            found = extents(token.text for token in nlp.make_doc(sentence.metadata["text"]))
            c.add(Counts(len(gold & found), len(gold), len(found)))
        print(f"{name}: {c.gold:,} words, P {c.precision:.2%} R {c.recall:.2%} F1 {c.f1:.2%}")


if __name__ == "__main__":
    main()
