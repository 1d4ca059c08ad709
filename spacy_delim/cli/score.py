import argparse
import json
from collections.abc import Iterator
from itertools import zip_longest

from ..errors import DelimError, InputError
from ..evaluation.evalb import Summary, score_sentence
from ..evaluation.params import read_params
from ..trees.reader import TreeReader
from ..trees.tree import Tree
from .console import add_encoding, add_params, tell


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


def _with_failures(reader: TreeReader) -> Iterator[Tree | None]:
    """None stands for an empty pair of brackets, which parsers write when they give up."""
    seen = 0
    for tree in reader:
        yield from _failures(reader.malformed[seen:])
        seen = len(reader.malformed)
        yield tree
    yield from _failures(reader.malformed[seen:])


def _failures(errors: list[InputError]) -> Iterator[None]:
    for error in errors:
        if not error.cause.startswith("() "):
            raise error
        yield None


def run(args: argparse.Namespace) -> None:
    params = read_params(args.params)
    gold = TreeReader([args.gold], as_written=True, encoding=args.encoding)
    predicted = TreeReader(
        [args.predicted], as_written=True, skip_malformed=True, encoding=args.encoding
    )
    everything, short, faults = Summary(), Summary(), []
    for number, pair in enumerate(in_pairs(gold, _with_failures(predicted), args), 1):
        score = score_sentence(pair[0], pair[1], params)
        if score.fault is not None:
            faults.append({"sentence": number, "cause": score.fault})
            tell(f"{number} : {score.fault}")
        everything.add(score)
        if score.length <= params.cutoff:
            short.add(score)
    if args.json:
        rest = {"cutoff": params.cutoff, "within_cutoff": short.figures(), "left_out": faults}
        print(json.dumps(everything.figures() | rest, indent=2))
    else:
        print(
            "=== Summary ===",
            everything.text("All"),
            short.text(f"len<={params.cutoff}"),
            sep="\n\n",
        )
    if len(faults) == everything.sentences:
        raise DelimError("no sentence could be scored: the two inputs do not have the same words")
