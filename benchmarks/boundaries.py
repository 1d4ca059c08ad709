"""F1 of the sentence boundaries inside paragraphs, on dev texts, and the cost of finding them."""

import argparse
import time
from pathlib import Path

import spacy

from spacy_delim.ml import boundaries
from spacy_delim.pipeline.loading import load_pipeline
from spacy_delim.pipeline.segmentation import Text, sentence_lengths
from spacy_delim.training.sentences.gold import (
    conllu_passages,
    score_boundaries,
    treebank_passages,
)


def segment(docs):
    texts = [Text(doc, [token.text for token in doc]) for doc in docs]
    return sentence_lengths(texts, line_ends=False, english=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebanks", type=Path, help="holds ewt, masc and craft")
    parser.add_argument("--weights", type=Path, help="default: the bundled ones")
    args = parser.parse_args()
    boundaries.FILE = args.weights or boundaries.FILE
    sets = {"ewt": list(conllu_passages(args.treebanks / "ewt" / "en_ewt-ud-dev.conllu"))}
    sets |= {n: list(treebank_passages(args.treebanks, n, "dev")) for n in ("masc", "craft")}
    blank = spacy.blank("en")

    def find(text):
        doc, start = blank(text), 0
        for length in segment([doc])[0]:
            yield doc[start].idx
            start += length

    for name, passages in sets.items():
        c = score_boundaries(passages, find)
        print(f"{name}: {c.gold:,} boundaries, P {c.precision:.1%} R {c.recall:.1%} F1 {c.f1:.1%}")

    nlp, texts = load_pipeline("en_fast"), [passage.text for passage in sets["masc"]]
    nlp("Warm up.")
    boundaries._describe.cache_clear()
    seconds = []
    for job in (segment, lambda docs: list(nlp.pipe(docs))):
        docs, started = list(map(nlp.make_doc, texts)), time.process_time()
        job(docs)
        seconds.append(time.process_time() - started)
    print(f"share of en_fast's time: {seconds[0] / seconds[1]:.1%}")


if __name__ == "__main__":
    main()
