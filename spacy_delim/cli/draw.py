import argparse
from itertools import chain, islice

from ..drawing.pages import Figure, gallery_page
from ..errors import DelimError
from ..files import STDIN, atomic_write
from ..query.pattern import Pattern
from .console import positive
from .inputs import Inputs, add_input_arguments
from .search import add_pattern_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        metavar="OUT",
        help=".svg for one tree; .html or .tex for any number; - for HTML on standard output",
    )
    parser.add_argument("--pattern", help="draw only the trees that match, with the matches marked")
    parser.add_argument("--tree", type=positive, metavar="N", help="draw only the Nth of the trees")
    add_pattern_options(parser)


def run(args: argparse.Namespace) -> None:
    kind = "html" if args.output == STDIN else args.output.lower().rpartition(".")[2]
    if kind not in ("svg", "html", "htm", "tex"):
        raise DelimError(f"{args.output}: the name must end in .svg, .html or .tex")
    pattern = None if args.pattern is None else Pattern(args.pattern, head_rules=args.head_rules)
    drawn = (
        Figure(tree, place, pattern.findall(tree) if pattern else ())
        for place, tree in Inputs(args).all_trees()
    )
    wanted = (figure for figure in drawn if figure.highlight or not pattern)
    figures = islice(wanted, args.tree - 1, args.tree) if args.tree else wanted
    first = next(figures, None)
    if first is None:
        raise DelimError(
            "there is no such tree to draw" if args.tree or pattern else "the input is empty"
        )
    if kind == "svg" and next(figures, None):
        raise DelimError("an SVG file holds one tree: choose it with --tree N, or write .html")
    with atomic_write(args.output) as stream:
        if kind == "svg":
            stream.write(first.tree.to_svg(first.highlight) + "\n")
        elif kind == "tex":
            stream.writelines(f"{figure.tree.to_latex()}\n\n" for figure in chain([first], figures))
        else:
            stream.writelines(gallery_page(chain([first], figures)))
