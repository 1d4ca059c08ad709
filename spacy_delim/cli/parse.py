import argparse
from collections.abc import Iterator

from ..collection.writing import TREE_FORMATS, Options, write_essays
from ..errors import DelimError
from ..files import STDIN
from ..inputs.essays import Essay
from .console import add_functions, add_traces
from .formats import format_of
from .inputs import Inputs, add_input_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser, trees=False)
    parser.add_argument(
        "--format", choices=TREE_FORMATS, help="default: by the output's name, or else brackets"
    )
    parser.add_argument("--root", metavar="LABEL", help="put each tree under a node such as ROOT")
    parser.add_argument(
        "-o", "--output", default=STDIN, metavar="FILE", help="default: standard output"
    )
    add_functions(parser)
    add_traces(parser)


def _parsed(inputs: Inputs) -> Iterator[Essay]:
    for essay in inputs.essays():
        if essay.lines is None:
            raise essay.fault("it holds trees already; to parse it as it stands, give --input text")
        yield essay


def run(args: argparse.Namespace) -> None:
    format = args.format or format_of(args.output, TREE_FORMATS, "brackets")
    if args.root is not None and format == "docbin":
        raise DelimError("the trees of a .spacy file take no --root")
    options = Options(args.functions, args.root, spaced=args.input == "tokens", traces=args.traces)
    write_essays(_parsed(Inputs(args)), args.output, format, options)
