import argparse
from pathlib import Path

from ..evaluation.params import read_params
from ..pipeline.loading import load_pipeline
from ..training.corpus import read_sentences
from ..training.release import write_bundle
from .console import add_beam_width, add_params, tell


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a trained pipeline's folder")
    parser.add_argument(
        "dev", metavar="DEV", help="the .spacy corpus on which to calibrate confidence"
    )
    parser.add_argument(
        "output", type=Path, metavar="OUT", help="a folder, which then serves as a model's name"
    )
    add_beam_width(parser)
    add_params(parser)


def run(args: argparse.Namespace) -> None:
    nlp = load_pipeline(args.model, args.beam_width)
    write_bundle(
        nlp, list(read_sentences(args.dev, nlp.vocab)), read_params(args.params), args.output
    )
    tell(f"Wrote {args.output}")
