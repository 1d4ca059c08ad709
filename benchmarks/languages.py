"""Words a second on one core: other languages' models in turn with en_fast, each on its text."""

import argparse
import time
from collections import defaultdict

from spacy.tokens import Doc
from speed import spread

import spacy_delim
from spacy_delim.corpora.typed import paragraphs, read_typed
from spacy_delim.doc.gold import one_sentence
from spacy_delim.evaluation.tables import markdown_table


def rate(model, sentences, is_raw):
    """With a new pipeline, which has met no word of the text."""
    nlp = spacy_delim.load(model, dependencies=False)
    nlp("A 1.")
    if is_raw:
        typed = (
            (g + w for s in p for g, w in zip(s.gaps, s.words)) for p in paragraphs(sentences, 5)
        )
        inputs = ["".join(parts).strip() for parts in typed]
    else:
        inputs = [one_sentence(Doc(nlp.vocab, sentence.words)) for sentence in sentences]
    started = time.process_time()
    list(nlp.pipe(inputs))
    return sum(len(sentence.words) for sentence in sentences) / (time.process_time() - started)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", nargs="+", metavar="MODEL CORPUS", help="en_fast's come first")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    corpora = dict(zip(args.pairs[::2], map(read_typed, args.pairs[1::2])))
    figures = defaultdict(lambda: defaultdict(list))
    for _ in range(args.rounds):
        for kind in ("given tokens", "raw text"):
            rates = {model: rate(model, own, kind == "raw text") for model, own in corpora.items()}
            for model, own in rates.items():
                figures[model][kind].append(own)
                figures[model][f"{kind}, over the first"].append(own / rates[args.pairs[0]])
    rows = {
        model: {k: spread(values) for k, values in row.items()} for model, row in figures.items()
    }
    print(markdown_table("model", rows))


if __name__ == "__main__":
    main()
