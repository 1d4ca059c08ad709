import argparse
from pathlib import Path

from ..errors import InputError
from ..extras import require
from ..files import Source
from ..lines import read_lines
from ..training.sampling import sample_text
from .console import add_gpu_id, positive, tell


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a language model's name or folder")
    parser.add_argument("prompts", metavar="PROMPTS", help=r"one to a line; \n is a line end")
    parser.add_argument("output", type=Path, metavar="OUT", help="a folder; run again to go on")
    parser.add_argument("--parts", type=positive, default=1, metavar="N", help="default: 1")
    parser.add_argument(
        "--texts", type=positive, default=2048, metavar="N", help="in each part; default: 2048"
    )
    add_gpu_id(parser)


def run(args: argparse.Namespace) -> None:
    require("transformers", "transformers", "sampling")
    lines = read_lines(Source.of(args.prompts), None)
    if not (prompts := [line.replace(r"\n", "\n") for line in lines if line.strip()]):
        raise InputError(args.prompts, None, "there is no prompt in it")
    sizes = {"n_parts": args.parts, "n_texts": args.texts}
    sample_text(args.model, prompts, args.output, **sizes, gpu_id=args.gpu_id, log=tell)
