import argparse

from ..files import display_name, json_line
from ..trees.tree import Tree
from .console import add_encoding, add_model
from .inputs import TEXT_FORMS, TEXT_FORMS_HELP, Inputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="a file, folder or glob, or -")
    parser.add_argument("--input", choices=TEXT_FORMS, default="text", help=TEXT_FORMS_HELP)
    parser.add_argument("--format", choices=["brackets", "pretty", "jsonl"], default="brackets")
    parser.add_argument("--root", metavar="LABEL", help="put each tree under a node such as ROOT")
    add_model(parser)
    add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    inputs = Inputs(args)
    for path in inputs.paths():
        for number, sentence in enumerate(inputs.parsed(path), 1):
            tree = sentence.tree
            if tree is not None and args.root is not None:
                tree = Tree(args.root, [tree])
            if args.format == "jsonl":
                record = sentence._replace(tree=tree).to_json()
                print(json_line({"file": display_name(path), "number": number, **record}))
            elif args.format == "pretty":
                print("" if tree is None else tree.pretty(), end="\n\n")
            else:
                print(tree or "")
