import argparse
from pathlib import Path

from spacy.vocab import Vocab

from ..corpora.stored import read_sentences
from ..extras import require
from .console import positive, tell


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "encoder",
        metavar="ENCODER",
        help="a folder, or NAME or NAME@COMMIT on the Hugging Face hub",
    )
    parser.add_argument("train", metavar="TRAIN", help="a corpus in the language")
    parser.add_argument("output", type=Path, metavar="OUT", help="a folder, to name in a config")
    parser.add_argument(
        "--pieces", type=positive, default=16000, metavar="N", help="how many; default: 16000"
    )


def run(args: argparse.Namespace) -> None:
    require("transformers", "transformers", "a pretrained transformer")
    from ..training.trimming import trim

    words = [word for own, _ in read_sentences(args.train, Vocab()) for word in own]
    tell(
        f"Wrote {args.output}, with {trim(args.encoder, words, args.pieces, args.output):,} pieces"
    )
