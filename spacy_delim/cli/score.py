import argparse
import json
import re
from collections.abc import Iterator
from itertools import zip_longest

from ..errors import DelimError
from ..evaluation.evalb import Summary, score_sentence
from ..evaluation.params import read_params
from ..evaluation.tables import markdown_table
from ..evaluation.traces import TraceScores
from ..files import STDIN, find_files
from ..lines import read_lines
from ..trees.cleaning import EMPTY
from ..trees.reader import TreeReader, holds_trees
from ..trees.tree import Tree
from .console import add_encoding, add_params, tell, tell_omissions

_FAILURE = re.compile(r"\s*\(\s*(ROOT|TOP|S1)?\s*(\(\s*\))?\s*\)\s*")
_FAILED = "\0"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD", help="a file, folder or glob of trees")
    parser.add_argument(
        "predicted", metavar="PREDICTED", help="trees for the same sentences, in order"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_params(parser)
    add_encoding(parser)


def in_pairs(
    gold: Iterator[Tree], predicted: Iterator, args: argparse.Namespace
) -> Iterator[tuple]:
    """Pair the trees, and refuse lists of different lengths, whose scores would mean nothing."""
    n_gold = n_predicted = 0
    for wanted, found in zip_longest(gold, predicted, fillvalue=False):
        n_gold, n_predicted = n_gold + (wanted is not False), n_predicted + (found is not False)
        if n_gold == n_predicted:
            yield wanted, found
    if n_gold != n_predicted:
        raise DelimError(
            f"{args.gold} has {n_gold:,} trees, but {args.predicted} has {n_predicted:,}"
        )


def _predictions(args: argparse.Namespace, blank_lines: bool) -> Iterator[Tree | None]:
    """None stands for what a parser writes when it gives up: (()), (ROOT), or a blank line."""
    reader = TreeReader([], as_written=True, encoding=args.encoding)
    for source in find_files(args.predicted, tell):
        if source.in_folder and not holds_trees(source, args.encoding):
            tell(f"{source.path}: left out, since it holds no trees")
            continue
        lines = list(read_lines(source, args.encoding))
        is_by_line = all(line.count("(") == line.count(")") for line in lines)
        for number, line in enumerate(lines):
            if _FAILURE.fullmatch(line) or (blank_lines and is_by_line and not line.strip()):
                lines[number] = f"({_FAILED} {_FAILED})"
        trees = (entry.tree for entry in reader.read_file(source.name, lines))
        yield from (None if tree.label == _FAILED else tree for tree in trees)
    tell_omissions(reader)


def run(args: argparse.Namespace) -> None:
    params = read_params(args.params)
    reader = TreeReader([args.gold], as_written=True, encoding=args.encoding)
    gold, predicted = list(reader), list(_predictions(args, False))
    tell_omissions(reader)
    if len(predicted) < len(gold) and args.predicted != STDIN:
        # Blank lines are failed parses only where that makes up the number exactly.
        with_blanks = list(_predictions(args, True))
        if not any(with_blanks[len(gold) :]) and len(with_blanks) >= len(gold):
            predicted = with_blanks[: len(gold)]
    everything, short, faults, traces = Summary(), Summary(), [], TraceScores()
    has_traces = any(EMPTY in tree.tags for tree in predicted if tree)
    for number, pair in enumerate(in_pairs(iter(gold), iter(predicted), args), 1):
        score = score_sentence(pair[0], pair[1], params)
        if score.fault is not None:
            faults.append({"sentence": number, "cause": score.fault})
            tell(f"{number} : {score.fault}")
        elif has_traces:
            traces.add(*pair)
        everything.add(score)
        if score.length <= params.cutoff:
            short.add(score)
    of_traces = traces.figures() if traces.can_compare else {}
    if args.json:
        rest = {"cutoff": params.cutoff, "within_cutoff": short.figures(), "left_out": faults}
        print(json.dumps(everything.figures() | rest | of_traces, indent=2))
    else:
        print(
            "=== Summary ===",
            everything.text("All"),
            short.text(f"len<={params.cutoff}"),
            sep="\n\n",
        )
        if of_traces:
            print(f"\n{markdown_table('traces', of_traces)}")
    if len(faults) == everything.sentences:
        raise DelimError("no sentence could be scored: the two inputs do not have the same words")
