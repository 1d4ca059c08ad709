import argparse
from pathlib import Path

from ..training.teaching import N_PARTS, teach
from ..training.texts import GENRES
from .console import add_gpu_id, positive, tell


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="TEACHER", help="a trained pipeline or a bundle")
    parser.add_argument("treebanks", type=Path, metavar="CORPUS", help="its training corpus")
    parser.add_argument("text", type=Path, metavar="TEXT", help="holds the sources of raw text")
    parser.add_argument("output", type=Path, metavar="OUT", help="a folder; run again to go on")
    parser.add_argument(
        "--genres", nargs="+", choices=list(GENRES), default=list(GENRES), help="default: all"
    )
    parser.add_argument(
        "--parts",
        type=positive,
        default=N_PARTS,
        metavar="N",
        help=f"how many of the text's {N_PARTS} parts to read; default: all",
    )
    parser.add_argument("--beam-width", type=positive, default=8, metavar="N", help="default: 8")
    parser.add_argument("--workers", type=positive, default=1, metavar="N", help="default: 1")
    add_gpu_id(parser)


def run(args: argparse.Namespace) -> None:
    teach(
        args.model,
        args.treebanks,
        args.text,
        args.output,
        genres=args.genres,
        n_parts=args.parts,
        beam_width=args.beam_width,
        workers=args.workers,
        gpu_id=args.gpu_id,
        log=tell,
    )
