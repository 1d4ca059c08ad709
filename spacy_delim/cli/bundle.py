import argparse
from pathlib import Path

from ..corpora.stored import read_sentences
from ..corpora.typed import read_typed
from ..errors import DelimError, InputError
from ..evaluation.params import read_params
from ..extras import require
from ..files import Source
from ..lines import read_lines
from ..pipeline.loading import load, own_params
from ..training.release import require_room_for_bundle, write_bundle
from .console import add_beam_width, add_params, tell


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a trained pipeline's folder")
    parser.add_argument(
        "dev", metavar="DEV", help="the .spacy corpus on which to calibrate confidence"
    )
    parser.add_argument(
        "output", type=Path, metavar="OUT", help="a folder, which then serves as a model's name"
    )
    parser.add_argument(
        "--head-rules", metavar="NAME_OR_FILE", help="the treebank's, if they are not Collins's"
    )
    parser.add_argument("--lang", help="the tokenizer's, if it is not the pipeline's")
    parser.add_argument(
        "--segment", metavar="TRAIN", help="learn from this corpus where words and sentences start"
    )
    parser.add_argument(
        "--abbreviations",
        metavar="FILE",
        help="for --segment: words that keep their dot",
    )
    parser.add_argument(
        "--sudachi", action="store_true", help="for Japanese: segment with its dictionary's help"
    )
    parser.add_argument(
        "--int8", action="store_true", help="predict in int8: faster, and a little less exact"
    )
    add_beam_width(parser)
    add_params(parser)


def _segmenters(args: argparse.Namespace) -> dict[str, bytes]:
    if (args.sudachi or args.abbreviations) and not args.segment:
        raise DelimError("--sudachi and --abbreviations help --segment, so give that too")
    if not args.segment:
        return {}
    require("torch", "train", "training")
    from ..training.segmenting import segmenters

    require_room_for_bundle(args.output)
    if not (sentences := read_typed(args.segment)):
        raise InputError(args.segment, None, "the corpus holds no trees")
    lines = read_lines(Source.of(args.abbreviations), None) if args.abbreviations else ()
    abbreviations = [f"{word.rstrip('.')}." for line in lines for word in line.split()]
    return segmenters(sentences, abbreviations, args.sudachi, tell)


def run(args: argparse.Namespace) -> None:
    nlp = load(args.model, beam_width=args.beam_width, dependencies=False)
    dev = list(read_sentences(args.dev, nlp.vocab))
    params = read_params(args.params) if args.params else own_params(nlp)
    options = {"lang": args.lang, "head_rules": args.head_rules, "int8": args.int8}
    write_bundle(nlp, dev, params, args.output, segmenters=_segmenters(args), **options)
    tell(f"Wrote {args.output}")
