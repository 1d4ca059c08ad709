"""benepar's contract, and what becomes of trees when a Doc is saved or edited."""

import subprocess
import sys

import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span
from support import DOGS, SAID, gold_doc

import spacy_delim
from spacy_delim import DelimError, NonConstituentError, NotParsedError

CHAIN = "(S (VP (VB Call) (NP (NN f-LRB-x-RRB-))))"


def test_labels_are_outermost_first_and_have_no_tag():
    doc = gold_doc(CHAIN)
    assert [x._.labels for x in (doc[:], doc[0:1], doc[0], doc[1])] == [
        ("S", "VP"),
        (),
        (),
        ("NP",),
    ]


def test_parse_string_escapes_brackets_and_words_do_not():
    doc = gold_doc(CHAIN)
    assert doc[:]._.parse_string == CHAIN and doc[1]._.parse_string == "(NP (NN f-LRB-x-RRB-))"
    assert doc._.trees[0].words == ["Call", "f(x)"]


def test_constituents_children_and_parent_are_plain_spans():
    doc = gold_doc(DOGS)
    extents = [(0, 4), (0, 3), (0, 1), (1, 3), (1, 2), (2, 3), (3, 4)]
    assert list(doc[:]._.constituents) == [doc[a:b] for a, b in extents]
    assert list(doc[:]._.children) == [doc[0:3], doc[3:4]] and not list(doc[3:4]._.children)
    assert doc[2]._.parent == doc[1:3] and doc[:]._.parent is None


def test_head_tree_and_gold_confidence():
    doc = gold_doc(DOGS, SAID)
    assert doc[4:7]._.head == doc[6] and doc[4:7]._.tree.label == "NP"
    assert doc[4:7]._.confidence is None


def test_errors_say_what_to_do():
    assert spacy_delim.NonConstituentException is NonConstituentError
    with pytest.raises(NonConstituentError, match="covering"):
        _ = gold_doc(DOGS)[0:2]._.labels
    with pytest.raises(NotParsedError, match="add_pipe"):
        _ = spacy.blank("en")("Dogs run")._.trees


def test_whitespace_is_no_leaf_and_a_blank_sentence_has_no_tree():
    words = ["\n", "Dogs", " ", "run", "\n", "\n"]
    doc = Doc(
        spacy.blank("en").vocab, words=words, sent_starts=[True, False, False, False, False, True]
    )
    doc._.trees = ["(S (NP (NNS Dogs)) (VP (VBP run)))", None]
    assert doc._.trees[1] is None and doc[0:5]._.labels == ("S",) and doc[1:3]._.labels == ("NP",)
    assert doc._.trees[0].to_dict()["children"][1]["start_char"] == doc[3].idx


def test_gold_trees_must_fit_the_tokens():
    doc = spacy.blank("en")("Cats in parks run")
    with pytest.raises(DelimError, match="word 1 is 'Cats'"):
        doc._.trees = [DOGS]


def through_docbin(doc):
    return next(DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(spacy.vocab.Vocab()))


def through_bytes(doc):
    return Doc(spacy.vocab.Vocab()).from_bytes(doc.to_bytes())


@pytest.mark.parametrize("store", [Doc.copy, through_docbin, through_bytes])
def test_trees_and_confidence_survive(nlp, store):
    doc = nlp("Dogs in  parks run. They like it.")
    again = store(doc)
    assert again._.trees == doc._.trees and len(doc._.trees) == 2
    assert [s._.confidence for s in again.sents] == [s._.confidence for s in doc.sents]


def test_joining_docs_joins_their_trees():
    first = gold_doc(DOGS)
    second = Doc(first.vocab).from_bytes(gold_doc(SAID, DOGS).to_bytes())
    joined = Doc.from_docs([first, second])
    assert [str(tree) for tree in joined._.trees] == [DOGS, SAID, DOGS]
    assert joined[4:7]._.labels == ("NP",)


def merge(doc):
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[4:6])


def split(doc):
    with doc.retokenize() as retokenizer:
        retokenizer.split(doc[0], ["Dog", "s"], heads=[doc[1], doc[1]])


def merge_and_split(doc):
    merge(doc)
    split(doc)


def join_sentences(doc):
    doc[4].is_sent_start = False


def cut_sentence(doc):
    doc[8].is_sent_start = True


@pytest.mark.parametrize("edit", [merge, split, merge_and_split, join_sentences, cut_sentence])
def test_an_edited_doc_says_to_parse_again_and_can_be_saved_and_parsed_again(nlp, edit):
    doc = Doc(nlp.vocab).from_bytes(gold_doc(DOGS, SAID).to_bytes())
    assert doc[4:7]._.labels == ("NP",)
    edit(doc)
    for look in (
        lambda: list(doc.sents)[-1]._.parse_string,
        lambda: doc._.trees,
        lambda: through_bytes(doc)._.trees,
    ):
        with pytest.raises(NotParsedError, match="Parse it again"):
            look()
    nlp(doc)
    assert [tree.words for tree in doc._.trees] == [[t.text for t in s] for s in doc.sents]


@pytest.mark.parametrize("store", [through_docbin, through_bytes])
@pytest.mark.parametrize("start", [0, 5])
def test_a_doc_can_be_saved_after_merge_entities(nlp, store, start):
    doc = nlp("New York is far from San Francisco")
    doc.ents = [Span(doc, start, start + 2, "GPE")]
    spacy.pipeline.merge_entities(doc)
    assert len(store(doc)) == 6


def test_a_taken_extension_name_is_reported_and_left_alone():
    former = Span.get_extension("labels")[2]
    Span.set_extension("labels", default="theirs", force=True)
    try:
        with pytest.warns(UserWarning, match=r"Span\._\.labels"):
            spacy.blank("en").add_pipe("delimiter_parser")
        assert gold_doc(DOGS)[:]._.labels == "theirs"
    finally:
        Span.set_extension("labels", getter=former, force=True)


def test_entry_points_register_everything_and_import_nothing_heavy():
    script = (
        "import sys, spacy; nlp = spacy.blank('en');"
        "assert nlp.has_factory('delimiter_parser') and spacy.tokens.Doc.has_extension('trees');"
        "assert not {'numba', 'spacy_delim.ml.network'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
