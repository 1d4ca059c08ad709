"""Counts and times against pytregex, which runs as a black box in an environment of its own."""

import argparse
import json
import subprocess
import time
from pathlib import Path

from spacy_delim import Pattern, Tree
from spacy_delim.corpora.stored import read_corpus_trees

# Like ours below, it reads the trees anew for each pattern.
THEIRS = """
import json, signal, sys, time
from pytregex.tregex import TregexPattern
patterns, text, patience = json.load(sys.stdin)
def give_up(*_):
    raise TimeoutError
signal.signal(signal.SIGALRM, give_up)
for pattern in patterns:
    signal.alarm(patience)
    started = time.process_time()
    try:
        count = len({id(node) for node in TregexPattern(pattern).findall(text)})
    except (Exception, SystemExit) as error:
        count = type(error).__name__
    print(json.dumps([count, time.process_time() - started]), flush=True)
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="such as corpus/en/dev/masc.spacy")
    parser.add_argument("python", help="an interpreter that has pytregex")
    parser.add_argument("--patience", type=int, default=15, help="seconds for one of its searches")
    args = parser.parse_args()
    trees = read_corpus_trees(args.corpus)
    lines = [str(tree) if tree.label == "ROOT" else f"(ROOT {tree})" for tree in trees]
    patterns = Path(__file__).with_name("patterns.txt").read_text().splitlines()
    # Between relations, pytregex knows only the newer spelling of "or".
    respelled = [pattern.replace(" | ", " || ") for pattern in patterns]
    request = json.dumps([respelled, "\n".join(lines), args.patience])
    answers = subprocess.check_output([args.python, "-c", THEIRS], input=request, text=True)
    n_equal = our_time = their_time = 0
    for pattern, (theirs, seconds) in zip(patterns, map(json.loads, answers.splitlines())):
        started = time.process_time()
        ours = len(Pattern(pattern).findall(Tree.from_string(line, clean=False) for line in lines))
        if isinstance(theirs, int):
            our_time, their_time = our_time + time.process_time() - started, their_time + seconds
        n_equal += ours == theirs
        if ours != theirs:
            print(f"{pattern}\tours {ours}\tpytregex {theirs}")
    print(f"{n_equal} of {len(patterns)} equal; {our_time:.1f} s against {their_time:.1f} s")


if __name__ == "__main__":
    main()
