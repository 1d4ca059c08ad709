import argparse
from pathlib import Path

from ..corpora.stored import corpus_files, read_corpus_trees
from ..evaluation.params import read_params
from ..evaluation.tables import markdown_table
from ..extras import require
from .console import add_params, tell


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "trees", nargs="+", metavar="TREES", help="bracket files or a .spacy corpus, or a folder"
    )
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="FOLDER", help="for the new bundle"
    )
    parser.add_argument(
        "--model", default="en_fast", metavar="NAME_OR_PATH", help="to start from; default: en_fast"
    )
    add_params(parser)


def run(args: argparse.Namespace) -> None:
    require("torch", "train", "tuning")
    from ..training.tuning import tune

    files = dict.fromkeys(file for source in args.trees for file in corpus_files(source))
    trees = [tree for file in files for tree in read_corpus_trees(file)]
    params = read_params(args.params) if args.params else None
    tuned = tune(trees, args.output, args.model, tell, params)
    scores = {"trees": tuned.held_out, "f1 before": tuned.before, "f1 after": tuned.after}
    print(markdown_table("", {"held out": scores}))
    for new, old in (tuned.newcomers.labels | tuned.newcomers.tags).items():
        hint = f" To keep {old} as well, write {old}-{new}." * (new in tuned.newcomers.labels)
        place = f", and takes the place of {old}" if old else ""
        effect = f"Roles, dependencies and measures do not know it.{hint * bool(old)}"
        tell(f"{new} is new{place}. {effect}")
    if not tuned.is_changed:
        tell(f"The bundle is {args.model} as it was.")
    tell(f"Wrote {args.output}")
