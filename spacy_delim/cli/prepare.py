import argparse
from pathlib import Path

from ..corpora.prepare import prepare
from ..corpora.treebanks import LAYOUTS
from .console import add_encoding, tell


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", choices=list(LAYOUTS), help="the treebank")
    parser.add_argument(
        "folder", type=Path, metavar="FOLDER", help="its files; FOLDER.zip is unpacked if need be"
    )
    parser.add_argument("output", type=Path, metavar="OUT", help="gets a folder for each split")
    add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    prepare(args.name, args.folder, args.output, args.encoding, tell)
