import argparse
from functools import partial

from ..collection.tallies import Rules
from .console import add_functions, add_table_output
from .inputs import Inputs, add_input_arguments, add_selection_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_selection_options(parser)
    add_table_output(parser)
    add_functions(parser)
    parser.add_argument("--lexical", action="store_true", help="add the rules from tags to words")
    parser.add_argument("--per-essay", action="store_true", help="count in each essay apart")


def run(args: argparse.Namespace) -> int:
    inputs, rules = Inputs(args), partial(Rules, args.functions, args.lexical)
    if args.per_essay:
        return inputs.tabulate(Rules.columns, lambda essay: rules().add(essay).rows())
    return inputs.tally(rules())
