import argparse
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from ..drawing.pages import Figure, gallery_page
from ..drawing.printing import write_picture
from ..errors import DelimError
from ..files import STDIN, atomic_write
from ..trees.layout import Style, lay_out
from ..trees.reader import as_in_file
from ..trees.svg import to_svg
from ..trees.writers import to_forest
from .console import positive
from .formats import format_of
from .inputs import add_input_arguments
from .search import add_pattern_options, make_pattern, searching

_PICTURES = ("svg", "pdf", "png")


def add_tree_number(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--tree", type=positive, metavar="N", help="only the Nth of the trees")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        metavar="OUT",
        help=".svg, .pdf or .png for one tree; .html or .tex for any number; - for HTML",
    )
    parser.add_argument("--pattern", help="draw only the trees that match, with the matches marked")
    parser.add_argument("--subtree", metavar="PATTERN", help="draw each match as a tree of its own")
    parser.add_argument("--triangles", metavar="PATTERN", help="put a triangle over each match")
    add_tree_number(parser)
    parser.add_argument("--no-tags", action="store_true", help="leave out the words' tags")
    parser.add_argument("--baseline", action="store_true", help="put all words on one line")
    parser.add_argument("--monochrome", action="store_true", help="black on white")
    add_pattern_options(parser)


def _figures(args: argparse.Namespace) -> Iterator[Figure]:
    inputs = searching(args, texts := (args.pattern, args.subtree, args.triangles))
    marked, parts, roofed = patterns = [text and make_pattern(text, inputs, args) for text in texts]
    functions = args.functions or args.raw or any(own.functions for own in filter(None, patterns))
    traces = args.traces or any(own.traces for own in filter(None, patterns))
    style = Style(functions, not args.no_tags, (), args.baseline, args.monochrome, traces=traces)
    for place, tree, _ in inputs.trees():
        if traces or any(own.functions for own in filter(None, patterns)):
            tree = as_in_file(tree)
        highlight = marked.findall(tree) if marked else []
        own = style._replace(triangles=roofed.findall(tree) if roofed else ())
        if highlight or not marked:
            yield from (
                Figure(t, place, highlight, own) for t in (parts.findall(tree) if parts else [tree])
            )


def chosen(figures: Iterable[Figure], number: int | None) -> Iterator[Figure]:
    """All of them or the one with that number. There must be one."""
    rest = islice(figures, number - 1, number) if number else iter(figures)
    if (first := next(rest, None)) is None:
        raise DelimError("there is no such tree in the input")
    return chain([first], rest)


def run(args: argparse.Namespace) -> None:
    kind = "html" if args.output == STDIN else format_of(args.output, (*_PICTURES, "html", "tex"))
    figures = chosen(_figures(args), args.tree)
    with atomic_write(args.output, binary=kind in _PICTURES) as stream:
        if kind == "tex":
            for figure in figures:
                stream.write(f"{to_forest(figure.tree, **figure.style.for_forest)}\n\n")
        elif kind not in _PICTURES:
            stream.writelines(gallery_page(figures))
        else:
            tree, _, highlight, style = next(figures)
            if next(figures, None):
                raise DelimError(
                    "a picture holds one tree: choose it with --tree N, or write .html"
                )
            picture = lay_out(tree, highlight, style)
            if kind == "svg":
                stream.write(f"{to_svg(picture)}\n".encode())
            else:
                write_picture(picture, stream, kind)
