"""What predicting empty elements adds to a model's time, on raw text."""

import argparse
import gc
import time

from speed import spread

from spacy_delim import load
from spacy_delim.corpora.stored import read_corpus_trees
from spacy_delim.pipeline.loading import parser_of


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--model", default="en_fast")
    args = parser.parse_args()
    sentences = [tree.text for tree in read_corpus_trees(args.corpus)]
    texts = [" ".join(sentences[i : i + 10]) for i in range(0, len(sentences), 10)]
    whole, bare = (load(args.model, dependencies=False) for _ in range(2))
    del parser_of(bare)._network.core.engine.outputs["traces"]

    def seconds(nlp):
        gc.collect()
        started = time.process_time()
        for _ in nlp.pipe(texts):
            pass
        return time.process_time() - started

    added = [100 * (seconds(whole) / seconds(bare) - 1) for _ in range(10)][1:]
    if not whole("Who did she see?")._.empty_elements or bare("Who did she see?")._.empty_elements:
        raise SystemExit("the two pipelines do not differ in their traces")
    print(f"time added (%): {spread(added)}")


if __name__ == "__main__":
    main()
