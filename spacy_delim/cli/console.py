"""Messages, and the options that several commands share."""

import argparse
import sys

from ..trees.reader import TreeReader


def tell(message: str) -> None:
    if sys.stderr is not None:  # or print would write among the results
        print(message, file=sys.stderr, flush=True)


def tell_omissions(reader: TreeReader) -> None:
    for line in reader.omissions():
        tell(line)


def whole(text: str, least: int = 0) -> int:
    if not text.isdecimal() or int(text) < least:
        raise argparse.ArgumentTypeError(f"expected a whole number from {least}, not {text!r}")
    return int(text)


def positive(text: str) -> int:
    return whole(text, 1)


def add_encoding(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--encoding", help="of the input, if it is not Unicode or cp1252")


def add_gpu_id(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--gpu-id", type=int, default=-1, metavar="N", help="default: the CPU")


def add_beam_width(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--beam-width", type=positive, metavar="N", help="default: the model's own")


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        default="en_fast",
        metavar="NAME_OR_PATH",
        help="en_fast (default), en_accurate, an installed model, or a model's folder",
    )
    add_beam_width(parser)


def add_params(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--params", metavar="FILE", help="EVALB parameters; default: as COLLINS.prm"
    )


def add_tree_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--skip-malformed", action="store_true", help="report malformed trees and go on"
    )
    parser.add_argument(
        "--drop-lemmas", action="store_true", help="in trees, read a word such as sat-sit as sat"
    )


def add_text_field(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--text-field",
        default="text",
        metavar="NAME",
        help="the column or field that holds the essays; default: text",
    )


def add_text_options(parser: argparse.ArgumentParser) -> None:
    add_text_field(parser)
    parser.add_argument("--line-ends", action="store_true", help="every line end ends a sentence")


def add_functions(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--functions", action="store_true", help="show function tags, as in NP-SBJ")


def add_traces(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--traces", action="store_true", help="show function tags, empty elements and indices"
    )


def add_table_output(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        default="-",
        metavar="FILE",
        help=".csv, .tsv, .xlsx or .jsonl, perhaps with .gz; default: standard output",
    )


def add_word_count(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--word-count",
        choices=["tokens", "l2sca", "spaces"],
        default="tokens",
        help="tokens (default); as Lu's L2SCA; or between spaces, as a word processor",
    )
