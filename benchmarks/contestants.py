"""One contestant in a process of its own. `speed.py` starts this, perhaps in another environment.

It prints a line after its first tree, and then answers each request on standard input with a line.
"""

import json
import resource
import statistics
import sys
import time
from pathlib import Path

SENTENCE = (
    "The old ferry that crosses the river every morning was delayed by thick fog and a broken "
    "engine today ."
).split()


class Pipeline:
    """A spaCy pipeline. Making Docs of the given tokens is not timed."""

    def __init__(self, name, option):
        import spacy

        if name == "en_core_web_sm":
            self.nlp = spacy.load(
                option, exclude=["attribute_ruler", "lemmatizer", "ner", "senter"]
            )
        else:
            self.nlp = spacy.blank("en")
            config = {"model": {"name": name}, "beam_width": int(option) or None}
            self.nlp.add_pipe("delimiter_parser", config=config)

    def prepare(self, sentences):
        from spacy.tokens import Doc

        return [
            Doc(self.nlp.vocab, words, sent_starts=[True] + [False] * (len(words) - 1))
            for words in sentences
        ]

    def parse(self, docs):
        return list(self.nlp.pipe(docs))


class Stanza:
    """The constituency parser alone. It needs tags, and gets them for free."""

    def __init__(self, name, folder):
        from stanza.models.constituency.trainer import Trainer

        options = {"wordvec_pretrain_file": f"{folder}/vectors.pt", "device": "cpu"}
        self.model = Trainer.load(f"{folder}/stanza.pt", args=options).model.eval()
        self.tags = json.loads(Path(folder, "tags.json").read_text())

    def prepare(self, sentences):
        tagged = ([(word, self.tags.get(word, "NN")) for word in words] for words in sentences)
        return sorted(tagged, key=len, reverse=True)

    def parse(self, sentences):
        return self.model.parse_tagged_words(sentences, 50)


class SuPar:
    def __init__(self, name, folder):
        from supar import Parser

        self.parser = Parser.load(f"{folder}/supar.pt")

    def prepare(self, sentences):
        return [
            [w.replace("(", "-LRB-").replace(")", "-RRB-") for w in words] for words in sentences
        ]

    def parse(self, sentences):
        return self.parser.predict(sentences, verbose=False)


def timed(function, *args):
    started = time.perf_counter()
    function(*args)
    return time.perf_counter() - started


def throughput(parser, sentences):
    return sum(map(len, sentences)) / timed(parser.parse, parser.prepare(sentences))


def latency(parser, sentences):
    times = [timed(parser.parse, parser.prepare([words])) for words in sentences]
    return 1000 * statistics.median(times)


def n_process(parser, sentences):
    """What `nlp.pipe(n_process=2)` gains on texts of 20 sentences."""
    texts = [" ".join(map(" ".join, sentences[i : i + 20])) for i in range(0, len(sentences), 20)]
    one, two = (
        timed(lambda n: sum(map(len, parser.nlp.pipe(texts, batch_size=16, n_process=n))), n)
        for n in (1, 2)
    )
    return one / two


def long_sentences(parser, sentences):
    """Time per word in sentences of 1,000 words, over that in sentences of 20."""
    words = [word for sentence in sentences for word in sentence][:40_000]
    cuts = [[words[i : i + n] for i in range(0, len(words), n)] for n in (20, 1000)]
    return throughput(parser, cuts[0]) / throughput(parser, cuts[1])


def walking(parser, sentences):
    """Time to visit every constituent and read its labels, over the time to parse."""
    docs = parser.prepare(sentences)
    parsing = timed(parser.parse, docs)
    return (
        timed(lambda: [c._.labels for d in docs for s in d.sents for c in s._.constituents])
        / parsing
    )


def decoding_share(parser, sentences):
    """The share of parsing that goes to the search and to storing trees in Docs."""
    from unittest.mock import patch

    from spacy_delim.ml import decoding
    from spacy_delim.pipeline.parser import DelimiterParser

    spent = []

    def clocked(function):
        def run(*args, **kwargs):
            started = time.perf_counter()
            result = function(*args, **kwargs)
            spent.append(time.perf_counter() - started)
            return result

        return run

    with (
        patch.object(decoding, "search", clocked(decoding.search)),
        patch.object(DelimiterParser, "set_annotations", clocked(DelimiterParser.set_annotations)),
    ):
        total = timed(parser.parse, parser.prepare(sentences))
    return sum(spent) / total


def peak_memory(parser, sentences):
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


KINDS = {"pipeline": Pipeline, "stanza": Stanza, "supar": SuPar}
MEASURES = [throughput, latency, n_process, long_sentences, walking, decoding_share, peak_memory]


def main():
    kind, name, option = sys.argv[1:]
    answers, sys.stdout = sys.stdout, sys.stderr  # libraries print, too
    parser = KINDS[kind](name, option)
    parser.parse(parser.prepare([SENTENCE]))
    print("ready", file=answers, flush=True)
    for line in sys.stdin:
        measure, sentences = json.loads(line)
        print(
            {m.__name__: m for m in MEASURES}[measure](parser, sentences), file=answers, flush=True
        )


if __name__ == "__main__":
    main()
