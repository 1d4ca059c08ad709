import argparse
import csv
from collections.abc import Iterator
from typing import Any

from ..errors import InputError
from ..files import STDIN, atomic_write, display_name
from ..query.complexity import DEFINITIONS, MEASURES, counted, measure
from .console import tell
from .inputs import Inputs, add_input_arguments

_FORMULA_STARTS = ("=", "+", "-", "@")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument(
        "-o", "--output", default=STDIN, metavar="FILE", help="default: standard output"
    )
    rows = parser.add_mutually_exclusive_group()
    rows.add_argument(
        "--per-sentence", action="store_true", help="a row for each sentence, not each file"
    )
    rows.add_argument(
        "--list", choices=list(DEFINITIONS), help="a row for each phrase behind this count"
    )


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        # A spreadsheet would run such a cell as a formula.
        is_formula = value.lstrip().startswith(_FORMULA_STARTS) or value.startswith(("\t", "\r"))
        text = value.replace("\0", "\\x00").encode("utf-8", "backslashreplace").decode()
        return f"'{text}" if is_formula else text
    return f"{value:.4f}".rstrip("0").rstrip(".") if isinstance(value, float) else value


def _rows(inputs: Inputs, path: str, args: argparse.Namespace) -> Iterator[list[Any]]:
    trees = inputs.trees(path)
    if args.list or args.per_sentence:
        number = 0
        for number, tree in trees:
            if args.list:
                yield from ([number, n.label, " ".join(n.words)] for n in counted(tree, args.list))
            else:
                yield [number, " ".join(tree.words), *measure(tree).values()]
    else:
        values = measure(tree for _, tree in trees)
        number = int(values["S"] or 0)
        yield list(values.values())
    if not number:
        raise InputError(display_name(path), None, "the file is empty")


def run(args: argparse.Namespace) -> int:
    inputs, n_failed = Inputs(args), 0
    columns = (
        ["sentence", "label", "text"]
        if args.list
        else ["sentence", "text"] * args.per_sentence + [*MEASURES]
    )
    paths = list(inputs.paths())  # before the output appears, perhaps in the same folder
    with atomic_write(args.output) as stream:
        writer = csv.writer(stream)
        writer.writerow(["file", *columns])
        for path in paths:
            try:
                rows = list(_rows(inputs, path, args))
            except InputError as error:
                if error.source != display_name(path):  # the model is at fault
                    raise
                tell(f"error: {error}")
                n_failed += 1
                continue
            writer.writerows(map(_cell, [display_name(path), *row]) for row in rows)
    inputs.finish()
    return 1 if n_failed else 0
