"""Attachment scores on CRAFT dev without punctuation, and what dependencies add to parsing time."""

import argparse
import time
from pathlib import Path

import conllu
import spacy
from spacy.tokens import Doc
from speed import spread

from spacy_delim import read_trees
from spacy_delim.corpora.treebanks import craft
from spacy_delim.doc.gold import one_sentence
from spacy_delim.evaluation.tables import markdown_table
from spacy_delim.pipeline.dependencies import DelimiterDependencies
from spacy_delim.pipeline.loading import load


def read_gold(folder):
    for file in craft(folder)["dev"]:
        path = folder / "structural-annotation/dependency/conllu" / f"{file.stem}.conllu"
        sentences = conllu.parse(path.read_text("utf-8"))
        yield from zip(read_trees(file, functions=True), sentences, strict=True)


def attachment(docs, sentences):
    verdicts = [
        (token.head.i == (gold["head"] or gold["id"]) - 1, token.dep_.lower() == gold["deprel"])
        for doc, sentence in zip(docs, sentences, strict=True)
        for token, gold in zip(doc, sentence, strict=True)
        if gold["deprel"] != "punct"
    ]
    heads, both = sum(head for head, _ in verdicts), sum(map(all, verdicts))
    return {"UAS": 100 * heads / len(verdicts), "LAS": 100 * both / len(verdicts)}


def timed(items):
    started = time.process_time()
    return list(items), time.process_time() - started


def added(nlp, inputs):
    docs, parsing = timed(nlp.pipe(inputs))
    return 100 * timed(map(DelimiterDependencies(), docs))[1] / parsing


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("craft", type=Path, help="the treebank's folder")
    parser.add_argument("--models", nargs="*", default=["en_fast", "en_accurate"])
    parser.add_argument("--sm", help="en_core_web_sm's package or folder")
    parser.add_argument("--rounds", type=int, default=7, help="of timing, for the first model")
    args = parser.parse_args()
    trees, sentences = zip(*read_gold(args.craft))
    derive = DelimiterDependencies()

    def unparsed(nlp):
        return [one_sentence(Doc(nlp.vocab, tree.words)) for tree in trees]

    docs = unparsed(spacy.blank("en"))
    for doc, tree in zip(docs, trees):
        doc._.trees = [tree]
    rows = {"gold trees": attachment(map(derive, docs), sentences)}
    for name in args.models:
        nlp = load(name, dependencies=False)
        rows[name] = attachment(map(derive, nlp.pipe(unparsed(nlp))), sentences)
        if name == args.models[0]:
            texts = [" ".join(t.text for t in trees[i : i + 10]) for i in range(0, len(trees), 10)]
            rounds = range(args.rounds)
            rows[name]["added to tokens (%)"] = spread([added(nlp, unparsed(nlp)) for _ in rounds])
            rows[name]["added to text (%)"] = spread([added(nlp, texts) for _ in rounds])
    if args.sm:
        nlp = spacy.load(args.sm, exclude=["ner", "lemmatizer"])
        rows["en_core_web_sm"] = attachment(nlp.pipe(unparsed(nlp)), sentences)
    print(markdown_table(f"{len(trees):,} sentences", rows))


if __name__ == "__main__":
    main()
