import csv
from pathlib import Path

import pytest
from support import DOGS, SAID, gold_doc

from spacy_delim import DelimError, Tree, counted, measure, read_trees
from spacy_delim.english.complexity import FINE_MEASURES

COUNTS = ["W", "S", "VP", "C", "T", "DC", "CT", "CP", "CN"]


@pytest.mark.parametrize(
    "brackets, expected",
    [
        (SAID, [11, 1, 2, 2, 1, 1, 1, 1, 2]),
        (
            "(S (S (NP (PRP I)) (VP (VBD ran))) (CC and) (S (NP (PRP she)) (VP (VBD hid))))",
            [5, 1, 2, 2, 2, 0, 0, 0, 0],
        ),
        ("(S (VP (VB Go) (ADVP (RB home))) (. !))", [2, 1, 1, 1, 1, 0, 0, 0, 0]),
        ("(FRAG (NP (JJ Nice) (NN day)) (. .))", [2, 1, 0, 1, 1, 0, 0, 0, 1]),
        ("(SQ (VBZ Is) (NP (PRP it)) (ADJP (JJ warm)) (. ?))", [3, 1, 1, 1, 1, 0, 0, 0, 0]),
    ],
)
def test_the_nine_counts(brackets, expected):
    tree = Tree.from_string(brackets)
    assert (
        [measure(tree)[name] for name in COUNTS]
        == [len(counted(tree, n)) for n in COUNTS]
        == expected
    )


def test_yngve_frazier_and_size():
    values = measure(Tree.from_string(DOGS))
    # Yngve: 2, 2, 1, 0. Frazier: 3.5, 1, 1, 1.
    names = [
        "yngve_mean",
        "yngve_max",
        "frazier_mean",
        "frazier_max",
        "depth_max",
        "phrases",
        "nodes",
    ]
    assert [values[name] for name in names] == [1.25, 2, 1.625, 3.5, 4, 6, 10]


def test_a_doc_divides_its_totals_and_lists_its_spans():
    doc = gold_doc(DOGS, SAID)
    assert [measure(doc)[name] for name in ("MLS", "MLC", "DC/T")] == [7.5, 5, 0.5]
    assert [measure(sentence)["W"] for sentence in doc.sents] == [4, 11]
    assert [span.text for span in counted(doc, "DC")] == ["that we should buy tea and jam"]
    with pytest.raises(DelimError, match="whole sentences"):
        measure(doc[0:3])


def test_a_ratio_over_nothing_is_none():
    assert measure(Tree.from_string("(NP (NN rain))"))["MLT"] is None
    assert measure([])["MLS"] is None


def test_the_counts_are_those_of_lus_patterns_under_stanford_tregex(treebanks):
    path = treebanks.parent / "cases" / "l2sca-mctb.tsv"
    if not path.exists():
        pytest.skip(f"needs {path.name}, in a folder `cases` beside the treebanks")
    rows = list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))
    trees = {
        (Path(entry.source).name, str(entry.line)): entry.tree
        for entry in read_trees(treebanks / "mctb/data/MCTB_en/*.cleaned.txt").entries()
    }
    assert len(rows) == len(trees) == 5000
    for row in rows:
        found = measure(trees[row.pop("file"), row.pop("line")], words="l2sca")
        assert {name: str(found[name]) for name in row} == row


def test_three_ways_to_count_words():
    tree = Tree.from_string(
        "(S (NP (JJ Well-fed) (NNS cats)) "
        "(VP (MD ca) (RB n't) (VP (VB pay) (NP ($ $) (CD 5)))) (. .))"
    )
    assert [measure(tree, words=way)["W"] for way in ("tokens", "l2sca", "spaces")] == [6, 5, 5]


def test_a_coordination_inside_a_noun_phrase_counts():
    links = Tree.from_string("(NP (NML (NN road) (CC and) (NN rail)) (NNS links))")
    assert measure(links)["CP"] == 1


FINE = Tree.from_string(
    """(S (SBAR-TMP (IN After) (S (NP-SBJ (PRP it)) (VP (VBD rained))))
      (NP-SBJ (NP (PRP$ our) (JJ old) (NN town) (NN hall))
        (SBAR (WHNP (WDT which)) (S (VP (VBD had) (VP (VBN been) (VP (VBN built)))))))
      (VP (VBD showed) (NP (NP (NNP Ann)) (, ,) (NP (NP (NN mayor)) (PP (IN of) (NP (NN town)))))
        (SBAR (IN that) (S (NP-SBJ (NP (NNS roofs)) (VP (VBN made) (ADVP (RB here))))
          (VP (VBP need) (NP (NN time) (S (VP (TO to) (VP (VB dry))))))))))""",
    functions=True,
)


def test_the_finer_counts():
    assert {name: [n.text for n in counted(FINE, name)] for name in FINE_MEASURES} == {
        "passives": ["built"],
        "relative_clauses": ["which had been built"],
        "adverbial_clauses": ["After it rained"],
        "complement_clauses": ["that roofs made here need time to dry"],
        "adjective_modifiers": ["old"],
        "noun_modifiers": ["town"],
        "possessive_modifiers": ["our"],
        "prepositional_modifiers": ["of town"],
        "participle_modifiers": ["made here"],
        "infinitive_modifiers": ["to dry"],
        "appositives": ["mayor of town"],
    }


def test_without_function_tags_the_counts_that_need_them_are_unknown():
    found = measure(Tree.from_string(str(FINE)), fine=True)
    assert (found["passives"], found["adverbial_clauses"]) == (1, None)


def test_infinitives_are_no_relative_clauses_and_in_order_to_modifies_no_noun():
    def to(verb):
        return f"(VP (TO to) (VP (VB {verb})))"

    tree = Tree.from_string(
        f"(S (NP (NP (NN time)) (SBAR (S (VP {to('eat')} (CC and) {to('rest')})))) "
        f"(VP (VBD came) (PP (IN in) (NP (NN order) (S {to('help')})))))"
    )
    assert counted(tree, "relative_clauses") == []
    assert [node.words[1] for node in counted(tree, "infinitive_modifiers")] == ["eat"]


@pytest.mark.parametrize(
    "text, count",
    [("A well-known son-in-law sent an e-mail.", 3), ("We left - they stayed.", 4)],
)
def test_l2sca_passes_over_the_whole_of_a_hyphenated_word(nlp, text, count):
    assert measure(nlp(text), words="l2sca")["W"] == count
