import argparse
from functools import partial

from spacy.cli._util import import_code

from ..evaluation.params import read_params
from ..extras import require
from ..training.comparison import compare_systems
from .console import add_params, positive, tell
from .train import add_config_arguments, config_errors, read_config


def _runs(text: str) -> dict[str, int]:
    parts = (part.partition(":") for part in text.split(","))
    return {name: positive(seeds or "1") for name, _, seeds in parts}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config_arguments(parser)
    parser.add_argument(
        "--test", required=True, metavar="CORPUS", help="the .spacy corpus to compare on"
    )
    parser.add_argument(
        "--systems",
        type=_runs,
        default="delimiter-factored:3,delimiter:3,arity:3,binary,top-down,in-order",
        metavar="NAME[:SEEDS],...",
        help="the first is the baseline; default: %(default)s",
    )
    add_params(parser)


def run(args: argparse.Namespace) -> None:
    require("matplotlib", "train", "plotting")
    import_code(args.code)
    with config_errors(args.config):
        compare_systems(
            partial(read_config, args),
            args.systems,
            args.test,
            read_params(args.params),
            args.output,
            tell,
        )
    tell(f"Wrote {args.output / 'report.md'}")
