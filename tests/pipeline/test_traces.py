import json

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from spacy_delim import Pattern, Tree

TEXT = "It rained.  The book that she wanted to  read was sold"
WRITTEN = (
    "(S (NP-SBJ-3 (NP (DT The) (NN book)) (SBAR (WHNP-1 (WDT that)) (S (NP-SBJ-2 (PRP she)) "
    "(VP (VBD wanted) (S (NP-SBJ (-NONE- *PRO*-2)) (VP (TO to) (VP (VB read) "
    "(NP (-NONE- *T*-1))))))))) "
    "(VP (VBD was) (VP (VBN sold) (NP (-NONE- *-3)))))"
)


@pytest.mark.parametrize(
    "text, kind, filler",
    [
        ("What did she buy?", "*T*", "What"),
        ("The house was sold.", "*", "The house"),
        ("She tried to leave.", "*PRO*", "She"),
        ("She said it rained.", "0", None),
        ("It is important to come.", "*EXP*", "to come"),
    ],
)
def test_the_models_find_each_common_kind(either_nlp, text, kind, filler):
    element = either_nlp(text)._.empty_elements[0]
    assert (element.kb_id_, element._.filler and element._.filler.text) == (kind, filler)


def through_json(doc):
    return Doc(spacy.vocab.Vocab()).from_json(json.loads(json.dumps(doc.to_json())))


def through_docbin(doc):
    return next(DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(spacy.vocab.Vocab()))


@pytest.mark.parametrize(
    "store", [Doc.copy, through_json, through_docbin, lambda d: Doc.from_docs([d])]
)
def test_traces_are_stored_with_the_doc(nlp, store):
    assert store(nlp(TEXT))._.trees[1].to_string(traces=True) == WRITTEN


def test_spans_lead_to_antecedents_and_back(nlp):
    doc = nlp(TEXT)
    pro, trace, passive = doc._.empty_elements
    assert [(s.start, len(s), s.label_) for s in (pro, trace, passive)] == [
        (9, 0, "NP"),
        (12, 0, "NP"),
        (14, 0, "NP"),
    ]
    assert pro._.functions == ("SBJ",) and pro._.parse_string == "(NP-SBJ (-NONE- *PRO*-2))"
    assert (trace._.antecedent.text, trace._.parent.text) == ("that", "read")
    assert [span.id for span in doc[6:7]._.traces] == [trace.id]
    assert [span.kb_id_ for span in passive._.antecedent._.empty_elements] == ["*PRO*", "*T*"]
    assert doc[0:1]._.traces == [] and doc[0:1]._.antecedent is None


def test_patterns_see_traces_only_when_asked(nlp):
    doc, passive = nlp(TEXT), r"VP < VBN < (NP=object < (-NONE- < /^\*-/))"
    [match] = Pattern(passive, traces=True).finditer(doc)
    assert match.node.text == "sold" and match.named["object"]._.filler[0].text == "The"
    assert Pattern(passive, traces=True).findall(doc[:3]) == []
    with pytest.warns(UserWarning, match="traces=True"):
        assert Pattern(passive).findall(doc) == []
    tree = doc._.trees[1]
    assert Pattern("NP-SBJ-3", traces=True).findall(tree)[0] is tree.children[0]


def test_a_gold_tree_keeps_its_own_on_a_doc():
    doc = spacy.blank("en")("The book that she wanted to read was sold")
    doc._.trees = [WRITTEN]
    assert through_docbin(doc)._.trees[0].to_string(traces=True) == WRITTEN


def test_traces_do_not_depend_on_the_batch(either_nlp):
    texts = ["Who did you ask to go?", TEXT, "Yes", "The plan seems to have been dropped."]
    together = [
        [tree.to_string(traces=True) for tree in doc._.trees] for doc in either_nlp.pipe(texts)
    ]
    assert together == [
        [t.to_string(traces=True) for t in either_nlp(text)._.trees] for text in texts
    ]


def test_a_straight_apostrophe_finds_a_curly_one():
    assert Pattern("RB < n't").findall(Tree.from_string("(VP (VB do) (RB n’t))"))


def test_the_form_that_predicts_on_a_gpu_gives_the_same_traces(nlp):
    from spacy_delim import load
    from spacy_delim.ml.form import Layer, tape_of

    other = load(dependencies=False)
    for layer in other.get_pipe("delimiter_parser")._network.core.walk():
        if isinstance(layer, Layer):
            layer.engine = layer.build(layer, tape_of(layer, learns=False))
    text = "Who did she want to meet? The house that I bought was built in 1990. Hello."
    ours, theirs = ([t.to_string(traces=True) for t in own(text)._.trees] for own in (nlp, other))
    assert ours == theirs and "*T*-1" in ours[0]
