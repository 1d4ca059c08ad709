import argparse
from pathlib import Path

from ..pipeline.loading import load_pipeline
from ..training.corpus import SENTENCES_PER_DOC, write_corpus
from ..training.labelling import label, sample_sentences
from .console import add_encoding, add_model, positive, tell


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        type=Path,
        metavar="FOLDER",
        help="of .txt files; FOLDER.zip is unpacked if need be",
    )
    parser.add_argument("output", metavar="OUT", help="a .spacy file")
    parser.add_argument(
        "--words", type=positive, required=True, metavar="N", help="how many to draw"
    )
    parser.add_argument(
        "--exclude", nargs="+", default=[], metavar="PREFIX", help="of file names to leave out"
    )
    add_model(parser)
    add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    nlp = load_pipeline(args.model, args.beam_width)
    sentences = sample_sentences(nlp, args.folder, args.words, args.exclude, args.encoding)
    tell(f"Wrote {write_corpus(label(nlp, sentences), args.output, SENTENCES_PER_DOC):,} trees")
