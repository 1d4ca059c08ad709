"""Write the general text that a tuned model rehearses: one sentence to a line, in tokens."""

import argparse
import gzip
from pathlib import Path

from spacy.lang.lex_attrs import like_url
from spacy.vocab import Vocab

from spacy_delim import load
from spacy_delim.corpora.raw import distinct_sentences
from spacy_delim.corpora.stored import read_sentences


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="a .txt.gz file")
    parser.add_argument("sampled", type=Path, help="what `spacy-delim sample` wrote")
    parser.add_argument("own", type=Path, help="more sentences, one to a line")
    parser.add_argument("--exclude", action="append", default=[], metavar="CORPUS")
    args = parser.parse_args()
    nlp = load(dependencies=False)
    excluded = [words for path in args.exclude for words, _ in read_sentences(path, Vocab())]
    sampled = [("", [path.read_text("utf-8")]) for path in sorted(args.sampled.glob("*.txt"))]
    own = [("", [line]) for line in args.own.read_text("utf-8").splitlines()]
    lines = [
        " ".join(words) + "\n"
        for documents, roughen in ((sampled, True), (own, False))
        for _, words in distinct_sentences(nlp, documents, excluded, roughen, print)
        if not any(map(like_url, words))  # the model makes addresses up
    ]
    args.output.write_bytes(gzip.compress("".join(lines).encode(), mtime=0))
    print(f"{len(lines):,} sentences, {sum(len(line.split()) for line in lines):,} words")


if __name__ == "__main__":
    main()
