"""Accuracy against speed: the bundled models at several beam widths, as a table and a plot."""

import argparse
import json
import statistics
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure
from spacy.vocab import Vocab

from spacy_delim.corpora.stored import read_sentences
from spacy_delim.evaluation.tables import markdown_table
from spacy_delim.pipeline.loading import load
from spacy_delim.pipeline.scoring import TreeScorer
from spacy_delim.training.evaluate import parse_and_time, report

WIDTHS = {"en_fast": [1, 2, 4, 8, 16], "en_accurate": [1, 8]}
PEERS = {"stanza": "Stanza", "supar": "SuPar", "en_core_web_sm": "en_core_web_sm"}


def measure(model, width, gold):
    nlp = load(model, beam_width=width, dependencies=False)
    parse_and_time(nlp, gold)  # or the first width alone would meet each word as a new one
    parses, speed = parse_and_time(nlp, gold)
    f1 = report(gold, parses, TreeScorer().params)["scores"]["f1"]
    return {"F1": f1, "words/s": round(speed)}


def plot(curves, peer_speeds, path):
    figure = Figure(figsize=(7, 3.6), layout="constrained")
    axes = figure.subplots()
    for model, points in curves.items():
        places = {width: (point["words/s"], point["F1"]) for width, point in points.items()}
        axes.plot(*zip(*places.values()), "o-", label=model, markersize=4)
        for width in (min(places), max(places)):
            offset, side = ((5, -9), "left") if width == 1 else ((-6, 0), "right")
            axes.annotate(
                f"beam {width}", places[width], offset, textcoords="offset points", ha=side, size=8
            )
    for name, speed in peer_speeds.items():
        axes.axvline(speed, color="grey", linestyle=":")
        where = {"xycoords": ("data", "axes fraction"), "ha": "right", "va": "center"}
        axes.annotate(name, (speed, 0.5), rotation=90, color="dimgrey", **where)
    axes.set(xscale="log", xlabel="words per second on one core", ylabel="labelled F1")
    axes.margins(0.15)
    axes.legend()
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(path, metadata=dict.fromkeys(["Date", "Creator"]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="such as corpus/en/dev/masc.spacy")
    parser.add_argument("plot", help="an SVG file to write")
    parser.add_argument("--speeds", type=Path, help="speed.py's --output, to mark the peers")
    args = parser.parse_args()
    gold = list(read_sentences(args.corpus, Vocab()))
    curves = {m: {w: measure(m, w, gold) for w in widths} for m, widths in WIDTHS.items()}
    rows = {f"{m}, {w}": point for m, points in curves.items() for w, point in points.items()}
    print(markdown_table("model, beam", rows))
    speeds = json.loads(args.speeds.read_bytes()) if args.speeds else {}
    peers = {PEERS[p]: statistics.median(speeds[p]["words/s"]) for p in PEERS if p in speeds}
    plot(curves, peers, args.plot)


if __name__ == "__main__":
    main()
