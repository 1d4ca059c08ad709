import copy
import json
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DOGS, SAID, deep_tree, trees

from spacy_delim import DelimError, Tree

any_tree = trees(st.text(min_size=1))


@given(any_tree)
def test_json_and_latex_lose_nothing(tree):
    assert Tree.from_dict(json.loads(json.dumps(tree.to_dict()))) == tree
    assert Tree.from_latex(tree.to_latex()) == tree


@given(any_tree)
def test_nltk_reads_our_brackets_and_we_read_its_trees(tree):
    nltk = pytest.importorskip("nltk")
    assert nltk.Tree.fromstring(str(tree)) == tree.to_nltk()
    assert str(Tree.from_nltk(tree.to_nltk())) == str(tree)


def test_a_dict_has_token_and_character_offsets():
    assert Tree.from_string("(NP (DT a) (NN dog))").to_dict()["children"][1] == {
        "label": "NN", "start": 1, "end": 2, "start_char": 2, "end_char": 5, "word": "dog",
    }  # fmt: skip


def test_latex_keeps_special_characters_as_text():
    assert Tree("PRP$", word="50%").to_latex().splitlines()[1] == r"[{PRP\$} [{50\%}]]"


@pytest.mark.parametrize(
    "data", [{}, {"label": "NP"}, {"label": "NP", "children": ["a"]}, {"label": 1, "word": "a"}]
)
def test_a_bad_dict_is_refused(data):
    with pytest.raises(DelimError):
        Tree.from_dict(data)


def test_pretty_breaks_only_what_does_not_fit():
    assert Tree.from_string(DOGS).pretty(60).splitlines() == [
        "(S",
        "  (NP (NP (NNS Dogs)) (PP (IN in) (NP (NNS parks))))",
        "  (VP (VBP run)))",
    ]


@given(any_tree)
def test_a_picture_is_well_formed_and_has_a_text_for_each_node_and_word(tree):
    texts = ElementTree.fromstring(tree._repr_svg_()).findall(".//{*}text")
    assert len(texts) == len(list(tree.subtrees())) + len(tree.words)


def test_a_picture_keeps_markup_as_text_and_explains_labels():
    root = ElementTree.fromstring(Tree("NP", [Tree("NN", word="<b>&")]).to_svg())
    assert [text.text for text in root.findall(".//{*}text")] == ["NP", "NN", "<b>&"]
    assert root.find(".//{*}title").text == "noun phrase"


def test_a_highlight_marks_the_node_and_its_words():
    tree = Tree.from_string(SAID)
    assert tree.to_svg([tree.children[0]]).count('class="match"') == 4


def test_nothing_recurses_to_the_depth_of_a_tree():
    tree = deep_tree(3000)
    assert Tree.from_dict(tree.to_dict()) == Tree.from_latex(tree.to_latex()) == tree
    assert Tree.from_string(tree.pretty()) == copy.deepcopy(tree)
    assert tree.to_svg().count(">go<") == 3000 and tree.head_word("content").word == "go"
