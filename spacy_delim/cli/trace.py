import argparse
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from ..drawing.pages import Figure, derivation_page
from ..files import STDIN, atomic_write
from ..transitions import get_system
from ..transitions.system import System
from ..trees.escapes import escape
from ..trees.tree import Tree
from .draw import add_tree_number, chosen
from .formats import format_of
from .inputs import Inputs, add_input_arguments

_MAX_ITEMS = 60  # of a stack, so that the output stays linear in the size of the tree
_escaped = lru_cache(1024)(escape)  # an item is shown at every step while it is on the stack


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_tree_number(parser)
    parser.add_argument(
        "--system",
        default="delimiter",
        metavar="NAME",
        help="delimiter (default), arity, binary, top-down or in-order",
    )
    parser.add_argument(
        "-o",
        "--output",
        default=STDIN,
        metavar="OUT",
        help="a name that ends in .html gives a page to step through",
    )


def _shown(item: Any) -> str:
    if not isinstance(item, Tree):
        return _escaped(str(item))
    mark = "" if type(item) is Tree else "*"  # a system's own, unfinished kind of node
    return f"{_escaped(item.label)}{mark}({_escaped(item.word or '…')})"


def _lines(figures: Iterable[Figure], system: System) -> Iterator[str]:
    for tree, place, _, _ in figures:
        yield f"# {place}\n"
        actions = system.oracle(tree)
        for step, (action, config) in enumerate(
            zip(actions, system.derive(tree.words, actions)), 1
        ):
            items = ["…"] * (len(config.stack) > _MAX_ITEMS) + [
                *map(_shown, config.stack[-_MAX_ITEMS:])
            ]
            yield f"{step:>4}  {action!s:<14} {' '.join(items)}\n"
        yield f"{tree}\n\n"


def run(args: argparse.Namespace) -> None:
    system = get_system(args.system)
    write = derivation_page if format_of(args.output, ["html"], "text") == "html" else _lines
    figures = chosen((Figure(tree, place) for place, tree, _ in Inputs(args).trees()), args.tree)
    with atomic_write(args.output) as stream:
        stream.writelines(write(figures, system))
