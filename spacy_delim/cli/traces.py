import argparse
from pathlib import Path

from ..extras import require
from .console import positive, tell


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a bundled model, or a bundle's folder")
    parser.add_argument(
        "corpus", metavar="CORPUS", help="a .spacy or bracket file, or a folder of them"
    )
    parser.add_argument("output", type=Path, metavar="OUT", help="a folder for the new bundle")
    parser.add_argument("--epochs", type=positive, default=10, help="default: %(default)s")


def run(args: argparse.Namespace) -> None:
    require("torch", "train", "training")
    from ..training.traces import teach_traces

    teach_traces(args.model, args.corpus, args.output, args.epochs, tell)
    tell(f"Wrote {args.output}")
