"""Each feature through Python, the commands and the page: on one sentence, and on a long text."""

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

from contestants import SENTENCE, timed
from spacy.tokens import Doc

import spacy_delim
from spacy_delim.evaluation.tables import markdown_table
from spacy_delim.pieces import pieces
from spacy_delim.pipeline.loading import load, parser_of

SHORT, PATTERN = " ".join(SENTENCE), "NP < (PP < NP)"
COMMAND = [sys.executable, "-m", "spacy_delim"]
# The first writes the trees that the others read.
COMMANDS = {
    "parse": "parse text.txt -o trees.mrg",
    "parse to .spacy": "parse text.txt -o docs.spacy",
    "parse to CoNLL-U": "parse text.txt -o out.conllu",
    "corpus": "corpus text.txt shards",
    "measure text": "measure text.txt",
    "measure --fine": "measure trees.mrg --fine",
    "search": "search NP<PP trees.mrg",
    "search .spacy": "search NP<PP docs.spacy",
    "rules": "rules trees.mrg",
    "convert": "convert trees.mrg gold.spacy",
    "score": "score trees.mrg trees.mrg",
    "analyze": "analyze trees.mrg trees.mrg",
    "evaluate": "evaluate en_fast gold.spacy",
    "draw": "draw trees.mrg -o trees.html",
    "trace": "trace trees.mrg",
}


def python_features(nlp):
    pattern, parser = spacy_delim.Pattern(PATTERN), parser_of(nlp)

    def each_tree(job):
        return lambda doc: [job(tree) for tree in doc._.trees if tree]

    def each_sentence(job):
        return lambda doc: [job(sentence) for sentence in doc.sents if sentence.text.strip()]

    return {
        "doc._.trees[i]": lambda doc: [doc._.trees[i] for i in range(len(doc._.trees))],
        "parse_string": each_sentence(lambda s: s._.parse_string),
        "constituents": each_sentence(lambda s: [c._.labels for c in s._.constituents]),
        "parent_of, head_word": each_tree(
            lambda tree: [(tree.parent_of(node), node.head_word()) for node in tree.subtrees()]
        ),
        "phrases": lambda doc: list(spacy_delim.phrases(doc, "NP")),
        "Pattern": pattern.findall,
        "clauses": spacy_delim.clauses,
        "split_clauses": spacy_delim.split_clauses,
        "roles": spacy_delim.roles,
        "measure": spacy_delim.measure,
        "dependencies": nlp.create_pipe("delimiter_dependencies"),
        "to_svg": each_tree(lambda tree: tree.to_svg()),
        "to_bytes, from_bytes": lambda doc: Doc(nlp.vocab).from_bytes(doc.to_bytes()),
        "k_best": each_sentence(lambda s: parser.k_best(s, 3)),
    }


def through_python(text):
    """Each feature gets a Doc that no other has looked at."""
    nlp, seconds = load("en_fast", dependencies=False), Counter()
    features = python_features(nlp)
    for job in features.values():
        job(nlp(SHORT))
    for piece in pieces([text]):
        docs = []
        seconds["nlp"] += timed(docs.extend, map(nlp, [piece]))
        for name, job in features.items():
            seconds[name] += timed(job, docs[0].copy())
    return seconds


def through_commands(text):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "text.txt").write_text(text, "utf-8")

        def run(line):
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            subprocess.run([*COMMAND, *line.split()], cwd=folder, check=True, **quiet)

        return {name: timed(run, line) for name, line in COMMANDS.items()}


def through_page(text):
    command = [*COMMAND, "serve", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        address = next(found[0] for line in server.stderr if (found := re.search(r"http\S+", line)))

        query = {"name": "text.txt", "text_field": "text"}

        def ask(path, data=None, **asked):
            url = f"{address}api/{path}?{urlencode(query)}"
            with urlopen(url, data or json.dumps(asked).encode()) as answer:
                return answer.read()

        def upload():
            ask("upload", text.encode())
            while (status := json.loads(ask("refresh")))["is_reading"]:
                time.sleep(0.002 if text == SHORT else 0.1)
            assert status["essays"] == 1, status["files"]

        try:
            query["study"] = json.loads(ask("start"))["study"]
            seconds = {"upload": timed(upload)}
            revision = json.loads(ask("refresh"))["revision"]
            for kind in ("measures", "rules", "matches", "frequencies"):
                asked = {"revision": revision, "kind": kind, "query": PATTERN}
                seconds[kind] = timed(ask, "table", json.dumps(asked).encode())
            if text == SHORT:  # these take one sentence
                asked = {"model": "en_fast", "text": text, "format": "png", "seen": 0}
                asked |= json.loads(ask("parse", **asked))["sentences"][0]
                for path in ("parse", "figure", "readings", "derivation", "picture"):
                    seconds[path] = timed(ask, path, json.dumps(asked).encode())
            return seconds
        finally:
            server.terminate()


INTERFACES = {"Python": through_python, "commands": through_commands, "page": through_page}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, help="of up to a million words, as the page holds")
    parser.add_argument("--only", nargs="+", choices=list(INTERFACES), default=list(INTERFACES))
    args = parser.parse_args()
    for interface in args.only:
        short = [INTERFACES[interface](SHORT) for _ in range(3)]
        long, rows = INTERFACES[interface](args.text.read_text("utf-8")), {}
        for name in short[0]:
            milliseconds = 1000 * statistics.median(own[name] for own in short)
            rows[name] = {"one sentence (ms)": milliseconds, "the text (s)": long.get(name, "")}
        print(markdown_table(interface, rows), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
