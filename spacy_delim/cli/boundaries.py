import argparse
from pathlib import Path

from ..extras import require
from .console import positive, tell, whole


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("treebanks", type=Path, metavar="TREEBANKS", help="holds masc and craft")
    parser.add_argument("text", type=Path, metavar="TEXT", help="holds the sources of raw text")
    parser.add_argument("output", type=Path, metavar="OUT", help="an .npz file")
    parser.add_argument(
        "--sampled", type=Path, metavar="FOLDER", help="what `sample` wrote; default: TEXT/sampled"
    )
    parser.add_argument("--epochs", type=positive, default=2, help="default: %(default)s")
    parser.add_argument("--seed", type=whole, default=0, help="default: %(default)s")


def run(args: argparse.Namespace) -> None:
    require("torch", "train", "training")
    from ..training.boundaries import fit

    fit(
        args.treebanks,
        args.text,
        args.sampled or args.text / "sampled",
        args.output,
        args.epochs,
        args.seed,
        tell,
    )
    tell(f"Wrote {args.output}")
