import argparse
from pathlib import Path

from ..training.packaging import write_distribution
from .console import tell


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bundle", metavar="BUNDLE", help="a folder from `bundle` or `tune`")
    parser.add_argument(
        "output", type=Path, metavar="OUT", help="a folder whose name is the model's, as de_mine"
    )
    parser.add_argument("--version", default="0.1.0", help="default: 0.1.0")
    parser.add_argument("--licence", metavar="SPDX", help="such as CC-BY-4.0")


def run(args: argparse.Namespace) -> None:
    write_distribution(args.bundle, args.output, args.version, args.licence)
    tell(f"Wrote {args.output}. To install it: pip install {args.output.absolute()}")
