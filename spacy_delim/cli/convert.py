import argparse
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..errors import DelimError
from ..files import STDIN, atomic_write, find_files, refuse_overwriting
from ..trees.reader import TREE_SUFFIXES, TreeReader
from ..trees.tree import Tree, fold
from .console import add_encoding, add_functions, add_tree_options, positive, tell, tell_omissions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", metavar="SOURCE", help="a file, folder or glob of trees, or a .spacy file"
    )
    parser.add_argument(
        "output", metavar="OUT", help="a .spacy, .mrg or .conllu file, or - for brackets"
    )
    parser.add_argument(
        "--sentences-per-doc",
        type=positive,
        default=1,
        metavar="N",
        help="in a .spacy file; default: 1",
    )
    parser.add_argument("--format", choices=["brackets", "conllu"], help="default: by OUT's name")
    add_functions(parser)
    parser.add_argument("--raw", action="store_true", help="keep function tags, indices and traces")
    add_encoding(parser)
    add_tree_options(parser)


def _some(trees: Iterable[Tree], reader: TreeReader, source: str) -> Iterator[Tree]:
    tree = None
    for tree in trees:  # noqa: UP028
        yield tree
    tell_omissions(reader)
    if tree is None:
        raise DelimError(f"{source}: no tree to convert")


def _without_functions(tree: Tree) -> Tree:
    return fold(tree, lambda node, children: Tree(node.label, children) if children else node)


def run(args: argparse.Namespace) -> None:
    suffix = Path(args.output).suffix.lower()
    if args.output != STDIN and suffix not in (".spacy", ".conllu", ".txt", *TREE_SUFFIXES):
        raise DelimError(f"{args.output}: the name must end in .spacy, .mrg or .conllu")
    is_conllu = args.format == "conllu" or (args.format is None and suffix == ".conllu")
    if args.raw and (is_conllu or suffix == ".spacy"):
        raise DelimError("only brackets can hold traces; for function tags alone, give --functions")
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
    if args.source.endswith(".spacy") or suffix == ".spacy":
        from ..training import corpus
    if args.source.endswith(".spacy"):
        trees = corpus.read_corpus_trees(args.source)
    trees = _some(trees, reader, args.source)
    if suffix == ".spacy":
        trees = trees if args.functions else map(_without_functions, trees)
        count = corpus.write_corpus(trees, args.output, args.sentences_per_doc)
    else:
        texts = (f"{tree.to_string(functions=args.functions or args.raw)}\n" for tree in trees)
        if is_conllu:
            from ..trees.conllu import to_conllu

            texts = (to_conllu(tree, str(number)) for number, tree in enumerate(trees, 1))
        with atomic_write(args.output) as stream:
            count = sum(stream.write(text) > 0 for text in texts)
    tell(f"Wrote {count:,} trees")
