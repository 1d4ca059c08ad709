import argparse
import json
from pathlib import Path
from statistics import mean

from ..corpora.stored import corpus_files, read_sentences
from ..errors import InputError
from ..evaluation.params import params_ignoring, read_params
from ..evaluation.tables import markdown_table
from ..files import atomic_write, refuse_overwriting
from ..pipeline.loading import load, own_params
from ..training.evaluate import parse_gold_tokens, raw_text_scores, report
from .console import add_beam_width, add_params
from .formats import format_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model", metavar="MODEL", help="a bundled model's name, or a pipeline's folder"
    )
    parser.add_argument(
        "corpus", metavar="CORPUS", help="a .spacy or bracket file, or a folder of them"
    )
    parser.add_argument("-o", "--output", metavar="FILE", help="write the figures as JSON too")
    parser.add_argument(
        "--ignore",
        action="append",
        default=[],
        metavar="LABEL",
        help="do not score this phrase label",
    )
    parser.add_argument(
        "--raw-text",
        action="store_true",
        help="also score from raw text, through the tokenizer",
    )
    add_beam_width(parser)
    add_params(parser)


def run(args: argparse.Namespace) -> None:
    format_of(args.output or "", ["json"], "json")
    files, nlp = (
        corpus_files(args.corpus),
        load(args.model, beam_width=args.beam_width, dependencies=False),
    )
    params = params_ignoring(
        read_params(args.params) if args.params else own_params(nlp), args.ignore
    )
    refuse_overwriting(args.output or "", [*files, args.params or ""])
    reports = {}
    for file in files:
        gold = list(read_sentences(file, nlp.vocab))
        if not gold:
            raise InputError(file, None, "the corpus holds no trees")
        name = file if Path(file).stem in reports else Path(file).stem
        reports[name] = report(gold, parse_gold_tokens(nlp, gold), params)
        if args.raw_text:
            reports[name]["scores"] |= raw_text_scores(nlp, file, gold, params)
    if args.output:
        with atomic_write(args.output) as stream:
            print(json.dumps(reports, indent=2), file=stream)
    for section in {section: None for figures in reports.values() for section in figures}:
        rows = {name: figures[section] for name, figures in reports.items() if section in figures}
        if section == "scores" and len(rows) > 1:
            rows["mean"] = {
                key: mean(row[key] for row in rows.values()) for key in list(rows[name])[1:]
            }
        print(markdown_table(section.replace("_", " "), rows), end="\n\n")
