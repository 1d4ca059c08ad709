import pytest

from spacy_delim import Tree
from spacy_delim.collection.finders import LoosePattern, Wording

TREE = Tree.from_string(
    "(S-TPC (NP-SBJ-1 (PRP We)) (VP (VBP do) (RB n’t) (VP (VB go) (PP-LOC-CLR (IN in) "
    "(NP (NN front))) (IN of))))",
    traces=True,
)


@pytest.mark.parametrize(
    "text, labels",
    [("NP", ["NP", "NP"]), ("S < NP-SBJ", ["S"]), ("PP-CLR", ["PP"]), ("!NP < PRP", [])],
)
def test_a_loose_label_finds_its_phrases_whatever_else_they_bear(text, labels):
    assert [node.label for node in LoosePattern(text, traces=True).findall(TREE)] == labels


@pytest.mark.parametrize(
    "text, found",
    [
        ("we DON'T", [("", "We don’t")]),
        ("in * of", [("", "in front of")]),
        ("in fr*", [("PP", "in front")]),
        ("go", [("VB", "go")]),
        ("ron", []),
        (".", []),
    ],
)
def test_words_are_found_whole_in_any_case_and_across_tokens(text, found):
    assert [(node.label, node.text) for node in Wording(text).findall(TREE)] == found
