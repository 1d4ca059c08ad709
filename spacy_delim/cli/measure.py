import argparse
from functools import partial

from ..collection.study import BUILT_IN_COUNTS, UNSURE, Measurer
from ..english.complexity import COUNTS
from ..errors import DelimError
from .console import add_table_output, add_word_count
from .inputs import add_input_arguments, add_selection_options
from .search import add_patterns_file, read_patterns, searching


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_selection_options(parser)
    add_table_output(parser)
    rows = parser.add_mutually_exclusive_group()
    rows.add_argument(
        "--per-sentence", action="store_true", help="a row for each sentence, not each essay"
    )
    rows.add_argument(
        "--list",
        metavar="COUNT",
        help=f"a row for each phrase behind a count, such as DC or {UNSURE}",
    )
    parser.add_argument(
        "--fine", action="store_true", help="add passives, kinds of clause and of noun modifier"
    )
    add_word_count(parser)
    add_patterns_file(parser)
    parser.add_argument("--functions", action="store_true", help="your patterns see function tags")
    parser.set_defaults(raw=False, traces=False, head_rules=None)


def run(args: argparse.Namespace) -> int:
    inputs = searching(args, [])
    named = read_patterns(inputs, args, BUILT_IN_COUNTS) if args.patterns else None
    measurer = Measurer(args.word_count, args.fine, named)
    known = [*COUNTS, UNSURE, *(named.patterns if named else ())]
    if args.list and args.list not in known:
        raise DelimError(f"no count is called {args.list!r}; choose from {', '.join(known)}")
    if args.list:
        columns = ["sentence", "label", "text"] + ["confidence"] * (args.list == UNSURE)
        return inputs.tabulate(columns, partial(measurer.listed, args.list))
    rows = measurer.per_sentence if args.per_sentence else measurer.per_essay
    return inputs.tabulate(["sentence", "text"] * args.per_sentence + measurer.columns, rows)
