import argparse
from collections.abc import Iterator

from ..collection.essays import Essay, Sentence
from ..collection.exact_json import json_line
from ..collection.parsing import sentence_record
from ..collection.rows import with_field
from ..files import STDIN, atomic_write
from ..trees.tree import Tree
from .console import add_functions
from .inputs import Inputs, add_input_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser, trees=False)
    parser.add_argument(
        "--format", choices=["brackets", "pretty", "jsonl", "conllu"], default="brackets"
    )
    parser.add_argument("--root", metavar="LABEL", help="put each tree under a node such as ROOT")
    parser.add_argument(
        "-o", "--output", default=STDIN, metavar="FILE", help="default: standard output"
    )
    add_functions(parser)


def _written(essay: Essay, sentence: Sentence, args: argparse.Namespace) -> str:
    tree = sentence.tree
    if args.format == "conllu":
        from ..trees.conllu import to_conllu

        return "" if tree is None else to_conllu(tree, f"{essay.place}:{sentence.number}")
    if tree is not None and args.root is not None:
        tree = Tree(args.root, [tree])
    if args.format == "jsonl":
        record = {"file": essay.file} | ({} if essay.row is None else {"row": essay.row})
        record |= {"number": sentence.number}
        record |= sentence_record(
            sentence._replace(tree=tree), args.functions, args.input == "tokens"
        )
        return (
            json_line(with_field(record, "fields", essay.fields) if essay.fields else record) + "\n"
        )
    if args.format == "pretty":
        return ("" if tree is None else tree.pretty(functions=args.functions)) + "\n\n"
    return ("" if tree is None else tree.to_string(functions=args.functions)) + "\n"


def _lines(inputs: Inputs, args: argparse.Namespace) -> Iterator[str]:
    for essay in inputs.essays():
        if essay.lines is None:
            raise essay.fault("it holds trees already; to parse it as it stands, give --input text")
        yield from (_written(essay, sentence, args) for sentence in essay.sentences)


def run(args: argparse.Namespace) -> None:
    inputs = Inputs(args)
    with atomic_write(args.output) as stream:
        for line in _lines(inputs, args):
            stream.write(line)
