"""A seeded sample of what `simplify` or `chunks` makes of everyday text, for a reader to judge."""

import argparse
import random
from pathlib import Path

import spacy_delim
from spacy_delim.corpora.texts import read_genre

GENRES = ("guides", "committees", "fiction", "recipes", "chat")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["simplify", "chunks"])
    parser.add_argument("text", type=Path, help="the folder of the open texts")
    parser.add_argument("--model", default="en_fast")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    nlp, chance = spacy_delim.load(args.model, dependencies=False), random.Random(args.seed)
    for genre in GENRES:
        blocks = [block.text for document in read_genre(args.text, genre) for block in document]
        texts = chance.sample([text for text in blocks if 60 < len(text) < 1000], 200)
        found, seen = [], 0
        for sentence in (s for doc in nlp.pipe(texts) for s in doc.sents if 8 < len(s) < 40):
            if args.job == "simplify":
                parts = spacy_delim.simplify(sentence)
            else:
                parts = [span.text for span in spacy_delim.chunks(sentence, 10)]
            seen += 1
            if len(parts) > 1:
                found.append(
                    f"{sentence.text}\n    " * (args.job == "simplify") + " | ".join(parts)
                )
        print(
            f"# {genre}: {len(found)} of {seen} sentences were cut",
            *chance.sample(found, 20),
            sep="\n",
        )


if __name__ == "__main__":
    main()
