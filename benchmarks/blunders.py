"""The share of the plain sentences in blunders.txt that each model gets right, by kind."""

import argparse
import re
import sys
from collections import defaultdict
from pathlib import Path

from spacy_delim import Pattern
from spacy_delim.doc.gold import one_sentence
from spacy_delim.evaluation.tables import markdown_table
from spacy_delim.pipeline.loading import load


def cases():
    _, *groups = Path(__file__).with_suffix(".txt").read_text("utf-8").split("\n\n")
    for group in groups:
        head, *lines = group.splitlines()
        kind, pattern = head.split(": ")
        for line in lines:
            [word] = re.findall(r"\*(.+)\*", line)
            yield kind, line.replace("*", ""), Pattern(pattern.replace("WORD", f"/^{word}$/"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=["en_fast", "en_accurate"])
    parser.add_argument("--show", action="store_true", help="print the wrong trees")
    args = parser.parse_args()
    table = defaultdict(dict)
    for model in args.models:
        nlp, verdicts = load(model, dependencies=False), defaultdict(list)
        for kind, text, pattern in cases():
            [tree] = nlp(one_sentence(nlp.make_doc(text)))._.trees
            verdicts[kind].append(is_right := bool(pattern.findall(tree)))
            if args.show and not is_right:
                print(f"{model}, {kind}: {tree}", file=sys.stderr)
        verdicts["all"] = [verdict for own in verdicts.values() for verdict in own]
        for kind, own in verdicts.items():
            table[kind] |= {"sentences": len(own), model: sum(own)}
    print(markdown_table("kind", table))


if __name__ == "__main__":
    main()
