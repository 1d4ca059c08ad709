"""F1 of the sentence boundaries inside paragraphs, on dev texts, and the cost of finding them."""

import argparse
import gc
import time
from pathlib import Path

import numpy
from speed import spread

from spacy_delim.corpora.passages import conllu_passages, score_boundaries, treebank_passages
from spacy_delim.ml import boundaries
from spacy_delim.ml.network import Network
from spacy_delim.pipeline.loading import load, parser_of
from spacy_delim.pipeline.segmentation import Text, sentence_lengths

ENGLISH = Network.named("en_fast")


def segment(docs):
    texts = [Text(doc, [token.text for token in doc]) for doc in docs]
    return sentence_lengths(texts, ENGLISH)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebanks", type=Path, help="holds ewt, masc and craft")
    parser.add_argument("--weights", type=Path, help="default: the bundled ones")
    args = parser.parse_args()
    if args.weights:
        boundaries.bundled_weights("en_sentences").update(
            {name: array.astype("float32") for name, array in numpy.load(args.weights).items()}
        )
    sets = {"ewt": list(conllu_passages(args.treebanks / "ewt" / "en_ewt-ud-dev.conllu"))}
    sets |= {n: list(treebank_passages(args.treebanks, n, "dev")) for n in ("masc", "craft")}
    nlp = load(dependencies=False)

    def find(text):
        doc, start = nlp.make_doc(text), 0
        for length in segment([doc])[0]:
            yield doc[start].idx
            start += length

    for name, passages in sets.items():
        c = score_boundaries(passages, find)
        print(f"{name}: {c.gold:,} boundaries, P {c.precision:.1%} R {c.recall:.1%} F1 {c.f1:.1%}")

    texts = [passage.text for passage in sets["masc"]]
    nlp("Warm up.")

    def seconds(job):
        docs = list(map(nlp.make_doc, texts))
        # Neither job may profit from words that the other has met, or pay for its garbage.
        boundaries._describe.__self__.clear()
        boundaries._edges_row.cache_clear()
        engine.describe.__self__.clear()
        gc.collect()
        started = time.process_time()
        job(docs)
        return time.process_time() - started

    engine = parser_of(nlp)._network.core.get_ref("tok2vec").engine
    shares = [100 * seconds(segment) / seconds(lambda d: list(nlp.pipe(d))) for _ in range(7)]
    print(f"share of en_fast's time (%): {spread(shares)}")


if __name__ == "__main__":
    main()
