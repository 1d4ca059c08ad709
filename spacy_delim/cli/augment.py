import argparse
from pathlib import Path

from ..corpora.augment import write_copies
from .console import positive, tell


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", type=Path, metavar="CORPUS", help="a .spacy file or a folder")
    parser.add_argument("output", type=Path, metavar="OUT", help="gets a folder for each copy")
    parser.add_argument("--copies", type=positive, default=5, metavar="N", help="default: 5")
    parser.add_argument(
        "--substitute", action="store_true", help="swap phrases between the trees, in any language"
    )


def run(args: argparse.Namespace) -> None:
    write_copies(args.corpus, args.output, args.copies, args.substitute, tell)
