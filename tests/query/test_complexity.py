import pytest
from support import DOGS, SAID, gold_doc

from spacy_delim import DelimError, Tree, counted, measure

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
