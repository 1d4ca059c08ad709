import argparse

from ..query.pattern import Pattern
from .inputs import Inputs, add_input_arguments


def add_pattern_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--raw", action="store_true", help="keep function tags, indices and traces")
    parser.add_argument(
        "--head-rules",
        default="collins",
        metavar="NAME_OR_FILE",
        help="collins (default), content, or a JSON file",
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pattern", metavar="PATTERN", help="such as 'NP < (PP <# (IN < of))'")
    add_input_arguments(parser)
    add_pattern_options(parser)
    parser.add_argument(
        "--count", action="store_true", help="print only the number of nodes matched"
    )
    parser.add_argument(
        "--words", action="store_true", help="print each match's words, not brackets"
    )


def run(args: argparse.Namespace) -> None:
    pattern = Pattern(args.pattern, head_rules=args.head_rules)
    matches = (
        (place, node) for place, tree in Inputs(args).all_trees() for node in pattern.findall(tree)
    )
    if args.count:
        print(sum(1 for _ in matches))
        return
    for place, node in matches:
        print(f"{place}\t{' '.join(' '.join(node.words).split()) if args.words else node}")
