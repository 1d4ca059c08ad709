import argparse
from collections.abc import Iterable, Iterator
from itertools import count

from ..collection.writing import TREE_FORMATS, Options, write_essays
from ..corpora.spacing import set_spacing
from ..errors import DelimError
from ..files import STDIN, find_files, refuse_overwriting, suffix_of
from ..inputs.essays import Essay, Sentence
from ..trees.reader import TreeReader
from ..trees.tree import Tree
from .console import (
    add_encoding,
    add_functions,
    add_traces,
    add_tree_options,
    positive,
    tell,
    tell_omissions,
)
from .formats import format_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", metavar="SOURCE", help="a file, folder or glob of trees, or a .spacy file"
    )
    parser.add_argument(
        "output", metavar="OUT", help="a .spacy, .mrg, .conllu or .jsonl file, or - for brackets"
    )
    parser.add_argument(
        "--sentences-per-doc",
        type=positive,
        default=1,
        metavar="N",
        help="in a .spacy file; default: 1",
    )
    parser.add_argument(
        "--clitics",
        type=lambda words: words.split(","),
        metavar="A,B",
        help="in a .spacy file: these words are written with the one before them",
    )
    parser.add_argument("--format", choices=["brackets", "conllu"], help="default: by OUT's name")
    add_functions(parser)
    add_traces(parser)
    parser.add_argument("--raw", action="store_true", help="keep the trees as they are written")
    add_encoding(parser)
    add_tree_options(parser)


def _some(trees: Iterable[Tree], reader: TreeReader, source: str) -> Iterator[Tree]:
    tree = None
    for tree in trees:  # noqa: UP028
        yield tree
    tell_omissions(reader)
    if tree is None:
        raise DelimError(f"{source}: no tree to convert")


def run(args: argparse.Namespace) -> None:
    is_plain = args.output == STDIN or suffix_of(args.output) == ".txt"
    format = format_of(args.output, TREE_FORMATS, "brackets" if is_plain else None)
    format = format if format == "docbin" else args.format or format
    if args.raw and format != "brackets":
        raise DelimError("only brackets can hold trees as they are written; --traces keeps traces")
    if args.clitics and format != "docbin":
        raise DelimError("only a .spacy file holds the spacing that --clitics gives")
    refuse_overwriting(args.output, (source.path for source in find_files(args.source)))
    reader = TreeReader(
        [args.source],
        clean=not args.raw,
        functions=True,
        lemmas=not args.drop_lemmas,
        skip_malformed=args.skip_malformed,
        encoding=args.encoding,
    )
    trees: Iterable[Tree] = reader
    is_corpus = suffix_of(args.source) == ".spacy"
    if is_corpus or format == "docbin":
        from ..corpora import stored
    if is_corpus:
        trees = stored.read_corpus_trees(args.source)
    if args.clitics:
        trees = (set_spacing(tree, args.clitics) for tree in trees)
    trees, numbers = _some(trees, reader, args.source), count(1)
    sentences = (Sentence(next(numbers), tree) for tree in trees)
    if format == "docbin":
        n_trees = stored.write_corpus(trees, args.output, args.sentences_per_doc)
    else:
        essay = Essay(args.source, sentences=sentences)
        write_essays(
            [essay],
            args.output,
            format,
            Options(args.functions or args.raw, placed=False, traces=args.traces),
        )
        n_trees = next(numbers) - 1
    tell(f"Wrote {n_trees:,} trees")
