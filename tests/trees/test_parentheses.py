import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import trees

from spacy_delim import Tree
from spacy_delim.trees.parentheses import enclose, with_brackets_enclosed
from spacy_delim.trees.tree import assembles

OPEN, CLOSE = "(-LRB- -LRB-)", "(-RRB- -RRB-)"


@pytest.mark.parametrize(
    "before, after",
    [
        (
            f"(S (VP (VB See) (NP-TMP (NN it) {OPEN} (NP (NN now)))) {CLOSE} (. .))",
            f"(S (VP (VB See) (NP-TMP (NN it) {OPEN} (NP (NN now)) {CLOSE})) (. .))",
        ),
        (
            f"(NP-SBJ (NP (NN it) {OPEN} (NN a)) {CLOSE})",
            f"(NP-SBJ (NN it) {OPEN} (NN a) {CLOSE})",
        ),
        (
            f"(S (NP {OPEN} (X -LSB-) (CD 3)) (X (X -RSB-)) (VP {CLOSE} (VB go)))",
            f"(S (NP {OPEN} (X -LSB-) (CD 3) (X -RSB-) {CLOSE}) (VP (VB go)))",
        ),
        (
            f"(NP (NML (NN poly-LRB-A)) {CLOSE} (NN tail))",
            f"(NP (NML (NN poly-LRB-A) {CLOSE}) (NN tail))",
        ),
        (f"(PRN {OPEN} (NP (NN sad) (NFP :-LRB-)) {CLOSE})", None),
        (f"(S (NP {OPEN} (NN a) {CLOSE} (NN b)) {CLOSE})", None),
        (f"(S (NP (X -LSB-) (NN a)) {CLOSE})", None),
    ],
)
def test_a_phrase_takes_in_the_bracket_that_closes_its_own(before, after):
    mended = with_brackets_enclosed(Tree.from_string(before, functions=True))
    assert mended.to_string(functions=True) == (after or before)


def test_a_fixed_extent_stays():
    words, phrases = list("a(b)c"), [("NP", 0, 3), ("S", 0, 5)]
    assert list(enclose(words, phrases, [(0, 3)]).values()) == phrases
    assert enclose(words, phrases, [(1, 2)])[0] == ("NP", 0, 4)


@given(trees(st.sampled_from("(()a)")))
def test_the_result_is_one_tree_with_no_bracket_left_just_outside(tree):
    words = tree.words
    phrases = list(enclose(words, tree.brackets()).values())
    assert assembles(phrases, len(words))
    for _, start, end in phrases:
        unclosed = 0
        for word in words[start:end]:
            unclosed = max(0, unclosed + (word == "(") - (word == ")"))
        assert not (unclosed and words[end : end + 1] == [")"])
