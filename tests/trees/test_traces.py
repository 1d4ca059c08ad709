import pickle

import pytest

from spacy_delim import DelimError, Tree, read_trees
from spacy_delim.evaluation.traces import TraceScores
from spacy_delim.trees.parentheses import with_brackets_enclosed
from spacy_delim.trees.reader import TreeReader

WANTED = (
    "(NP (NP (DT the) (NN book)) (SBAR (WHNP-1 (-NONE- 0)) (S (NP-SBJ-2 (PRP she)) "
    "(VP (VBD wanted) "
    "(S (NP-SBJ-3 (-NONE- *PRO*-2)) (VP (TO to) (VP (VB be) (VP (VBN given) (NP (-NONE- *-3)) "
    "(NP (-NONE- *T*-1))))))))))"
)
SAID = "(S (S-TPC-1 (VP (VB Go))) (NP-SBJ (PRP I)) "
SAID += "(VP (VBD said) (SBAR (-NONE- 0) (S (-NONE- *T*-1)))))"


def read(text):
    return Tree.from_string(text, traces=True)


@pytest.mark.parametrize("text", [WANTED, SAID, "(S (NP-SBJ=2 (NN rain)) (VP (-NONE- *?*)))"])
def test_a_gold_tree_keeps_its_own_in_every_form(text):
    tree = read(text)
    assert "NONE" not in tree.to_string(functions=True) + str(tree.to_dict(functions=True))
    assert tree == Tree.from_string(text) and tree.to_string(traces=True) == text
    for copy in (pickle.loads(pickle.dumps(tree)), Tree.from_dict(tree.to_dict(traces=True))):
        assert copy.to_string(traces=True) == text
    assert " ".join(tree.pretty(20, traces=True).split()) == text
    assert str(Tree.from_latex(tree.to_latex(traces=True))) == text
    assert str(Tree.from_nltk(tree.to_nltk(traces=True))) == text


@pytest.mark.parametrize("clean", [True, False])
def test_from_an_element_to_its_antecedent_and_back(clean):
    tree = Tree.from_string(WANTED, clean=clean, traces=True)
    operator, pro, passive, trace = tree.empty_elements()
    assert tree.antecedent_of(trace) is operator and tree.traces_of(operator) == [trace]
    assert tree.antecedent_of(passive) is pro and tree.filler_of(passive).text == "she"
    assert tree.filler_of(trace) is None and tree.antecedent_of(operator) is None
    assert tree.traces_of(tree.antecedent_of(pro))[0] is pro
    assert tree.parent_of(trace).children[0].word == "given"
    assert tree.antecedent_of(trace.children[0]) is operator
    with pytest.raises(DelimError, match="not in this tree"):
        tree.traces_of(read(SAID))


def test_craft_gives_both_ends_one_index():
    tree = read("(S (NP-SBJ-1 (NNS Mice)) (VP (VBD were) (VP (VBN fed) (NP-1 (-NONE- *)))))")
    assert tree.antecedent_of(tree.empty_elements()[0]).text == "Mice"


def test_indices_in_a_circle_lead_nowhere():
    tree = read("(S (NP-1 (-NONE- *-2)) (VB go) (NP-2 (-NONE- *-1)))")
    assert tree.filler_of(tree.empty_elements()[0]) is None


def test_corpussearch_elements_take_penns_notation(tmp_path):
    (tmp_path / "a.psd").write_text("( (IP-MAT (NP-SBJ *pro*) (VB kom)) (ID a,1))")
    [tree] = read_trees(tmp_path / "a.psd", traces=True)
    assert tree.to_string(traces=True) == "(IP-MAT (NP-SBJ (-NONE- *pro*)) (VB kom))"


def test_edits_keep_elements_between_the_same_children():
    tree = read("(VP (ADVP (RB very) (RB often)) (VBN seen) (NP (-NONE- *)) (ADVP (RB there)))")
    assert tree.remove(tree.children[0]).to_string(traces=True) == (
        "(VP (VBN seen) (NP (-NONE- *)) (ADVP (RB there)))"
    )
    longer = tree.insert(tree, 0, Tree("RB", word="not"))
    assert "(VBN seen) (NP (-NONE- *)) (ADVP" in longer.to_string(traces=True)
    with pytest.raises(DelimError, match="has no word"):
        tree.remove(tree.empty_elements()[0])


def test_an_element_stays_in_its_phrase_when_a_bracket_moves():
    tree = read("(S (NP (-LRB- -LRB-) (NN a)) (VP (-RRB- -RRB-) (VBN seen) (NP (-NONE- *))))")
    assert with_brackets_enclosed(tree).to_string(traces=True).endswith("seen) (NP (-NONE- *))))")


def test_johnsons_scores():
    scores = TraceScores()
    scores.add(
        read(WANTED), read(WANTED.replace("*PRO*-2", "*PRO*").replace("(NP (-NONE- *-3))", ""))
    )
    scores.add(read(SAID), read(SAID))
    assert [(c.matched, c.gold, c.predicted) for c in scores.totals] == [(4, 5, 4), (3, 5, 4)]


def test_masc_reads_back_with_all_its_elements(treebanks):
    [path] = treebanks.glob("masc/**/Lessig-court-transcript.mrg")
    raw, clean = TreeReader([path], clean=False), read_trees(path, traces=True)
    written, kept = ([str(e) for t in trees for e in t.empty_elements()] for trees in (raw, clean))
    assert kept == written and len(kept) > 100
