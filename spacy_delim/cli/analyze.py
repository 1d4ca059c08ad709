import argparse
import json

from ..errors import InputError
from ..evaluation.analyses import compare_trees, describe_system, prose_rule_losses
from ..evaluation.params import read_params
from ..evaluation.tables import markdown_table
from ..transitions import BUILT_IN, get_system
from ..trees.reader import read_trees
from .score import add_arguments, in_pairs

__all__ = ["add_arguments", "run"]


def run(args: argparse.Namespace) -> None:
    params = read_params(args.params)
    readers = (read_trees(path, encoding=args.encoding) for path in (args.gold, args.predicted))
    pairs = list(in_pairs(next(readers), next(readers), args))
    for number, (gold, predicted) in enumerate(pairs, 1):
        if gold.words != predicted.words:
            raise InputError(
                args.predicted, None, f"tree {number} does not have the gold tree's words"
            )
    trees = [gold for gold, _ in pairs]
    report = compare_trees(pairs, params)
    report["actions"] = {name: describe_system(get_system(name), trees) for name in BUILT_IN}
    report["prose_rule"] = prose_rule_losses(trees)
    if args.json:
        print(json.dumps(report, indent=2))
        return
    tables = {
        "arity": report["by_arity"],
        "gold arity, against predicted": report["arity_confusion"],
        "delimiter errors": {"count": report["delimiter_errors"]},
        "system": report["actions"],
        "prose rule for d-Shift": {"gold trees": report["prose_rule"]},
    }
    print("\n\n".join(markdown_table(title, rows) for title, rows in tables.items()))
