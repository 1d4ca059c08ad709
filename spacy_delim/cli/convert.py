import argparse
from collections.abc import Iterable
from pathlib import Path

from ..errors import DelimError
from ..files import STDIN, atomic_write
from ..trees.reader import TreeReader, has_tree_suffix
from ..trees.tree import Tree
from .console import add_encoding, add_skip_malformed, positive, tell, tell_omissions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", metavar="SOURCE", help="a file, folder or glob of trees, or a .spacy file"
    )
    parser.add_argument("output", metavar="OUT", help="a .spacy or .mrg file, or - for brackets")
    parser.add_argument(
        "--sentences-per-doc",
        type=positive,
        default=1,
        metavar="N",
        help="in a .spacy file; default: 1",
    )
    add_encoding(parser)
    add_skip_malformed(parser)


def _some(trees: Iterable[Tree], reader: TreeReader, source: str) -> Iterable[Tree]:
    tree = None
    for tree in trees:  # noqa: UP028
        yield tree
    tell_omissions(reader)
    if tree is None:
        raise DelimError(f"{source}: no tree to convert")


def run(args: argparse.Namespace) -> None:
    suffix = Path(args.output).suffix
    if suffix == ".gz" or not (
        args.output == STDIN or suffix in (".spacy", ".txt") or has_tree_suffix(args.output)
    ):
        raise DelimError(f"{args.output}: the name must end in .spacy or .mrg")
    reader = TreeReader([args.source], skip_malformed=args.skip_malformed, encoding=args.encoding)
    trees: Iterable[Tree] = reader
    if args.source.endswith(".spacy") or suffix == ".spacy":
        from ..training import corpus
    if args.source.endswith(".spacy"):
        trees = corpus.read_corpus_trees(args.source)
    trees = _some(trees, reader, args.source)
    if suffix == ".spacy":
        count = corpus.write_corpus(trees, args.output, args.sentences_per_doc)
    else:
        with atomic_write(args.output) as stream:
            count = sum(stream.write(f"{tree}\n") > 0 for tree in trees)
    tell(f"Wrote {count:,} trees")
