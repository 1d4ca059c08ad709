import argparse
from itertools import chain
from pathlib import Path

from spacy.vocab import Vocab

from ..corpora.raw import distinct_sentences, open_documents, own_documents
from ..corpora.stored import read_sentences
from ..corpora.texts import GENRES, genres_in
from ..errors import DelimError
from ..files import find_files
from ..inputs.essays import EssayReader
from ..pipeline.loading import load
from ..training.teaching import N_PARTS, teach
from .console import add_encoding, add_gpu_id, add_text_field, positive, tell


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="TEACHER", help="a model's name, or a trained pipeline")
    parser.add_argument(
        "inputs",
        nargs="+",
        metavar="INPUT",
        help="a .spacy corpus, text of your own, or the folder of the open English texts",
    )
    parser.add_argument("output", type=Path, metavar="OUT", help="a folder; run again to go on")
    for option, name, job in (
        ("--with", "TEACHER", "another teacher with the same labels, to judge together with it"),
        ("--exclude", "CORPUS", "leave out text that overlaps it, as a dev or test set"),
    ):
        parser.add_argument(option, action="append", default=[], metavar=name, help=job)
    parser.add_argument(
        "--genres", nargs="+", choices=list(GENRES), help="of the open texts; default: all"
    )
    parser.add_argument(
        "--parts",
        type=positive,
        default=N_PARTS,
        metavar="N",
        help=f"how many of the text's {N_PARTS} parts to read; default: all",
    )
    parser.add_argument(
        "--roughen", action="store_true", help="keep English prose only, and give some of it slips"
    )
    add_text_field(parser)
    parser.add_argument("--beam-width", type=positive, default=8, metavar="N", help="default: 8")
    parser.add_argument("--workers", type=positive, default=1, metavar="N", help="default: 1")
    add_encoding(parser)
    add_gpu_id(parser)


def run(args: argparse.Namespace) -> None:
    reader = EssayReader(tell, None, args.encoding, args.text_field, keeps_trees=False)
    treebanks, texts, has_open_texts = [], [], False
    for name in args.inputs:
        if genres := genres_in(Path(name), args.genres):
            texts.append(open_documents(Path(name), genres))
            has_open_texts = True
        elif corpus := list(filter(reader.holds_docs, sources := find_files(name, tell))):
            treebanks += [source.path for source in corpus]
            if len(corpus) < len(sources):
                tell(f"{name}: only its .spacy files are read")
        else:
            texts.append(own_documents(sources, reader))
    if args.genres and not has_open_texts:
        raise DelimError(f"no INPUT holds the open texts of {', '.join(args.genres)}")
    excluded = (words for path in args.exclude for words, _ in read_sentences(path, Vocab()))
    text = distinct_sentences(
        load(args.model, dependencies=False), chain(*texts), excluded, args.roughen, tell
    )
    teach(
        [args.model, *vars(args)["with"]],
        treebanks,
        text,
        args.output,
        n_parts=args.parts,
        beam_width=args.beam_width,
        workers=args.workers,
        gpu_id=args.gpu_id,
        log=tell,
    )
