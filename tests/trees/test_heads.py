import json

import pytest
from support import SAID

from spacy_delim import HeadRules, InputError, Tree


@pytest.mark.parametrize(
    "brackets, collins, content",
    [
        (SAID, "said", "said"),
        ("(VP (MD will) (VP (VB go)))", "will", "go"),
        ("(PP (IN in) (NP (DT the) (NN park)))", "in", "park"),
        ("(SBAR (IN that) (S (NP (PRP it)) (VP (VBZ works))))", "that", "works"),
        ("(NP (NP (NNP Ann)) (POS 's))", "'s", "Ann"),
        ("(NP (NP (NN tea)) (PP (IN with) (NP (NN milk))))", "tea", "tea"),
        ("(NP (NN tea) (, ,) (CC and) (NN jam))", "tea", "tea"),
        ("(PP (PP (IN in) (NP (NN May))) (CC and) (PP (IN on) (NP (NN time))))", "on", "May"),
        ("(NP (DT the) (NML (NN city) (NN hall)))", "hall", "hall"),
        ("(FRAG (NP (NN rain)) (. .))", "rain", "rain"),
        ("(S (NP-SBJ (PRP I)) (VP-1 (VBD ran)))", "ran", "ran"),
    ],
)
def test_head_words(brackets, collins, content):
    tree = Tree.from_string(brackets, clean=False)
    assert (tree.head_word().word, tree.head_word("content").word) == (collins, content)


def test_rules_for_another_treebank_come_from_a_file(tmp_path):
    (tmp_path / "rules.json").write_text(
        json.dumps({"default": "right", "rules": {"NP": ["left N"]}})
    )
    rules = HeadRules.from_file(tmp_path / "rules.json")
    tree = Tree.from_string("(IP (V a) (NP (D b) (N c) (N d)))")
    assert (tree.head_child(rules).label, tree.head_word(rules).word) == ("NP", "c")


@pytest.mark.parametrize("text", ["{", "[]", '{"rules": {"NP": ["up N"]}}', '{"rule": {}}'])
def test_bad_rules_name_their_file(tmp_path, text):
    (tmp_path / "rules.json").write_text(text)
    with pytest.raises(InputError, match="rules.json"):
        HeadRules.from_file(tmp_path / "rules.json")


def test_a_starred_label_stands_for_those_that_are_not_named_more_exactly():
    rules = HeadRules({"rules": {"IP": ["left VBD* VB* VBN"]}})
    phrases = ["(IP (VBN a) (VB b) (VBDI c))", "(IP (VBN a) (VBX b))", "(IP (N a) (VBN b))"]
    assert [Tree.from_string(text).head_word(rules).word for text in phrases] == ["c", "b", "b"]
