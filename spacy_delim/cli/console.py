"""Messages, and the options that several commands share."""

import argparse
import sys

from ..trees.reader import TreeReader


def tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def tell_omissions(reader: TreeReader) -> None:
    for line in reader.omissions():
        tell(line)


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1, not {text!r}")
    return int(text)


def add_encoding(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--encoding", help="of the input, if it is not UTF-8 or UTF-16")


def add_beam_width(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--beam-width", type=positive, metavar="N", help="default: the model's own")


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        default="en_fast",
        metavar="NAME_OR_PATH",
        help="en_fast (default), en_accurate, or a trained pipeline",
    )
    add_beam_width(parser)


def add_params(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--params", metavar="FILE", help="EVALB parameters; default: as COLLINS.prm"
    )


def add_skip_malformed(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--skip-malformed", action="store_true", help="report malformed trees and go on"
    )
