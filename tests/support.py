"""Worked examples and strategies that several test files share."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest
from hypothesis import strategies as st

from spacy_delim import Tree

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "cases"
COMMAND = [sys.executable, "-m", "spacy_delim"]
DOGS = "(S (NP (NP (NNS Dogs)) (PP (IN in) (NP (NNS parks)))) (VP (VBP run)))"
SAID = (
    "(S (NP (DT The) (JJ old) (NN cook)) (VP (VBD said) (SBAR (IN that) (S (NP (PRP we)) "
    "(VP (MD should) (VP (VB buy) (NP (NN tea) (CC and) (NN jam))))))) (. .))"
)
LABELS = ["S", "NP", "VP"]


def trees(words=None):
    words = st.sampled_from(["a", "b", "c"]) if words is None else words
    return st.recursive(
        st.builds(Tree, st.sampled_from(["NN", "VB", "DT"]), word=words),
        lambda below: st.builds(
            Tree, st.sampled_from(LABELS), st.lists(below, min_size=1, max_size=5)
        ),
        max_leaves=14,
    )


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != ".lock"}


def needs(*programs):
    """Skip without them, except in CI, which installs them."""
    if not all(map(shutil.which, programs)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {' and '.join(programs)}")


def run_python(script, **options):
    """Run it in a fresh process, and return its messages."""
    done = subprocess.run(
        [sys.executable, "-c", dedent(script)], capture_output=True, text=True, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def deep_tree(depth):
    tree = Tree("NN", word="end")
    for _ in range(depth):
        tree = Tree("VP", [Tree("VB", word="go"), tree])
    return tree


def doc_from_trees(vocab, trees):
    from spacy_delim.doc.gold import doc_from_parses
    from spacy_delim.trees.parse import Parse

    return doc_from_parses(
        vocab, [w for tree in trees for w in tree.words], [*map(Parse.of, trees)]
    )


def gold_doc(*brackets):
    import spacy

    return doc_from_trees(
        spacy.vocab.Vocab(), [Tree.from_string(text, functions=True) for text in brackets]
    )


def small_config(corpus, name="paper", **overrides):
    import spacy

    settings = {"paths.train": str(corpus), "paths.dev": str(corpus)}
    settings |= {key.replace("__", "."): value for key, value in overrides.items()}
    return spacy.util.load_config(ROOT / "configs" / f"{name}.cfg", overrides=settings)
