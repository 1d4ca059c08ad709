"""benepar's contract, and what becomes of trees when a Doc is saved or edited."""

import json
import pickle

import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span
from support import DOGS, ROOT, SAID, gold_doc, run_python

import spacy_delim
from spacy_delim import DelimError, NonConstituentError, NotParsedError, Tree
from spacy_delim.doc.storage import KEY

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


def test_a_taken_extension_name_is_reported_and_left_alone():
    former = Span.get_extension("labels")[2]
    Span.set_extension("labels", default="theirs", force=True)
    try:
        with pytest.warns(UserWarning, match=r"Span\._\.labels"):
            spacy.blank("en").add_pipe("delimiter_parser")
        assert gold_doc(DOGS)[:]._.labels == "theirs"
    finally:
        Span.set_extension("labels", getter=former, force=True)


def test_installing_changes_nothing_for_a_program_that_does_not_use_it():
    run_python("""
        import sys, spacy
        from spacy.tokens import Doc, Span
        nlp = spacy.blank("de")
        assert nlp.has_factory("delimiter_parser") and not hasattr(nlp("Ja")[:]._, "labels")
        assert not {"numba", "spacy_delim"} & set(sys.modules)
        assert spacy.tokens.underscore.Underscore.__getattr__.__module__.startswith("spacy.")
        Span.set_extension("confidence", default=1)
        Span.set_extension("head", default=2)
        Doc.set_extension("trees", default=3)
        doc = nlp("Ja")
        doc._.trees = 4
        assert (doc[:]._.confidence, doc[:]._.head, doc._.trees) == (1, 2, 4)
    """)


@pytest.mark.parametrize(
    "opening",
    ["import spacy_delim, spacy", "import spacy, spacy_delim"],
)
def test_a_docbin_is_read_with_only_the_import(opening):
    path = str(ROOT / "tests/fixtures/format-1/corpus.spacy")
    run_python(f"""
        {opening}
        docs = spacy.tokens.DocBin().from_disk({path!r})
        assert next(docs.get_docs(spacy.vocab.Vocab()))[0:3]._.labels == ("NP",)
    """)


def test_gold_trees_are_given_with_only_the_import():
    run_python("""
        import spacy, spacy_delim
        doc = spacy.blank("en")("tea")
        doc._.trees = ["(NP (NN tea))"]
        assert doc[0]._.labels == ("NP",)
    """)


def through_json(doc):
    return Doc(spacy.vocab.Vocab()).from_json(json.loads(json.dumps(doc.to_json())))


def joined(doc):
    return Doc.from_docs([doc])


TAGGED = "(S (NP-SBJ (NP (NNS Dogs))) (VP (VBP run) (S-NOM-PRD (VP-TMP (RB now)))))"
STORES = [Doc.copy, through_docbin, through_bytes, through_json, joined]


@pytest.mark.parametrize("store", [lambda doc: doc, *STORES])
def test_function_tags_are_stored_and_change_nothing_else(store):
    doc = spacy.blank("en")("Dogs run now")
    doc._.trees = [TAGGED]
    doc = store(doc)
    assert [doc[i : i + 1]._.functions for i in range(3)] == [("SBJ",), (), ("NOM", "PRD", "TMP")]
    assert doc._.trees[0].to_string(functions=True) == TAGGED
    assert doc._.trees == [spacy_delim.Tree.from_string(TAGGED)]
    assert "-" not in doc[:]._.parse_string and doc[0]._.labels == ("NP", "NP")


def test_json_and_displacy_show_each_label_on_its_own_words():
    doc = gold_doc(DOGS)
    shown = [(s["label"], doc.text[s["start"] : s["end"]]) for s in doc.to_json()["spans"][KEY]]
    assert {("NNS", "Dogs"), ("PP", "in parks"), ("VP", "run")} < set(shown)
    spans = spacy.displacy.parse_spans(doc, {"spans_key": KEY})["spans"]
    assert [span["start_token"] for span in spans if span["label"] == "PP"] == [1]


@pytest.mark.parametrize("store", STORES)
@pytest.mark.parametrize("start", [0, 5])
def test_a_doc_is_copied_joined_and_saved_after_merge_entities(nlp, store, start):
    doc = nlp("New York is far from San Francisco")
    doc.ents = [Span(doc, start, start + 2, "GPE")]
    again = store(spacy.pipeline.merge_entities(doc))
    assert len(again) == 6
    with pytest.raises(NotParsedError, match="Parse it again"):
        _ = again._.trees


def test_a_doc_that_was_read_back_can_be_saved_after_a_merge():
    doc = through_docbin(gold_doc(DOGS, SAID))
    merge(doc)
    assert len(through_bytes(doc)) == len(doc)


def relabelled(spans):
    spans[-1].label_ = "X"
    return spans


@pytest.mark.parametrize("store", [lambda doc: doc, through_docbin, joined])
@pytest.mark.parametrize(
    "tamper",
    [
        lambda spans: {(span.start, span.end, span.label): span for span in spans}.values(),
        spacy.util.filter_spans,
        lambda spans: sorted(spans, key=lambda span: (span.start, span.id)),
        lambda spans: spans[:-1],
        lambda spans: [*spans, spans[-1]],
        lambda spans: [],
        relabelled,
    ],
)
def test_any_tampering_is_noticed(store, tamper):
    doc = store(gold_doc(TAGGED, DOGS))
    doc.spans[KEY] = list(tamper(list(doc.spans[KEY])))
    with pytest.raises(NotParsedError):
        _ = doc._.trees


def test_a_span_added_in_place_is_noticed():
    doc = gold_doc(DOGS)
    assert doc[0:3]._.labels == ("NP",)
    doc.spans[KEY].append(doc[0:2])
    for look in (lambda: doc[0:3]._.labels, lambda: through_bytes(doc)._.trees):
        with pytest.raises(NotParsedError):
            look()


def test_a_long_docs_trees_act_as_a_list_and_notice_an_edit():
    doc = gold_doc(*[DOGS, SAID] * 150)
    wanted = [Tree.from_string(DOGS), Tree.from_string(SAID)] * 150
    assert [doc._.trees[i] for i in range(-300, 300)] == wanted * 2
    assert doc._.trees == wanted and doc._.trees[1:3] == wanted[1:3] and len(doc._.trees) == 300
    assert pickle.loads(pickle.dumps(doc._.trees)) == wanted
    doc[1].is_sent_start = True
    with pytest.raises(NotParsedError):
        doc._.trees[0]
