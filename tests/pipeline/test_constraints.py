import pytest
import spacy
from spacy.tokens import Doc, Span

from spacy_delim import DelimError
from spacy_delim.pipeline.constraints import given_spans
from spacy_delim.trees.tree import fold

TEXT = "She saw the man with a telescope. It rained."


def pipeline(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("delimiter_parser", config=config)
    return nlp


def with_spans(nlp, *extents, text=TEXT):
    doc = nlp.make_doc(text)
    doc.spans["given"] = [doc[start:end] for start, end in extents]
    return doc


@pytest.mark.parametrize("beam_width", [1, 4])
@pytest.mark.parametrize("extent", [(2, 7), (1, 4), (3, 6)])
def test_a_given_span_is_a_constituent(extent, beam_width):
    nlp = pipeline(constraints="given", beam_width=beam_width)
    doc = nlp(with_spans(nlp, extent))
    assert doc[slice(*extent)]._.labels
    for tree, _ in nlp.get_pipe("delimiter_parser").k_best(next(doc.sents), 3):
        assert extent in [bracket[1:] for bracket in tree.brackets()]


def test_an_entity_is_a_constituent_and_no_guessed_boundary_cuts_it():
    nlp = pipeline(constraints="ents")
    doc = nlp.make_doc("We watched Stop! Or My Mom Will Shoot twice.")
    doc.ents = [Span(doc, 2, 9, "WORK_OF_ART")]
    assert nlp(doc).ents[0]._.labels


def test_a_crossing_span_gets_a_message_and_costs_nothing_else():
    nlp = pipeline(constraints="given")
    across = with_spans(nlp, (6, 9))
    across[8].is_sent_start = True
    with pytest.warns(UserWarning) as messages:
        docs = list(nlp.pipe([with_spans(nlp, (1, 4), (3, 6)), across, with_spans(nlp, (3, 6))]))
    said = "\n".join(str(warning.message) for warning in messages)
    assert (
        "'man with a'" in said and "crosses 'saw the man'" in said and "sentence boundary" in said
    )
    assert docs[0][1:4]._.labels and len(docs[1]._.trees) == 2 and docs[2][3:6]._.labels


def test_the_tree_has_the_tags_that_the_doc_came_with():
    nlp = pipeline(use_tags=True)
    doc = nlp(Doc(nlp.vocab, ["Dogs", "run"], tags=["NOUN", ""]))
    assert doc._.trees[0].tags == [token.tag_ for token in doc] == ["NOUN", "VBP"]
    with pytest.raises(DelimError, match="overwrite_tags"):
        pipeline(use_tags=True, overwrite_tags=True)


def test_a_key_that_the_doc_lacks_is_refused():
    nlp = pipeline(constraints="giben")
    with pytest.raises(DelimError, match="'giben', but .* has only 'ents', 'given'"):
        nlp(with_spans(nlp, (2, 7)))
    nlp = pipeline(constraints="given")
    assert len(nlp(with_spans(nlp))._.trees) == 2


def test_a_given_span_may_end_before_its_closing_bracket():
    nlp = pipeline(constraints="given")
    assert nlp(with_spans(nlp, (2, 6), text="We thank the Foundation (NSF)."))[2:6]._.labels


def test_spans_that_nest_too_deeply_are_passed_over():
    nlp = spacy.blank("en")
    nlp.add_pipe("delimiter_parser", config={"constraints": "given"})
    doc = Doc(nlp.vocab, ["dog"] * 300, sent_starts=[True] + [False] * 299)
    doc.spans["given"] = [doc[i:] for i in range(299)]
    with pytest.warns(UserWarning, match="lies within 100 others"):
        [tree] = nlp(doc)._.trees
    assert {(i, 300) for i in range(100)} <= {bracket[1:] for bracket in tree.brackets()}
    assert fold(tree, lambda _, depths: max(depths, default=-1) + 1) <= 150


@pytest.mark.parametrize("key", ["ents", "given"])
def test_k_best_takes_the_spans_of_its_own_sentence_in_a_long_doc(key):
    nlp = spacy.blank("en")
    parser = nlp.add_pipe("delimiter_parser", config={"constraints": key})
    doc = nlp.make_doc("We saw the man today. " * 600)
    doc.ents = doc.spans["given"] = [Span(doc, i + 1, i + 3, "X") for i in range(0, len(doc), 6)]
    for start in (0, 1800, 3594):
        assert given_spans(doc[start : start + 6], key) == [doc[start + 1 : start + 3]]
        for tree, _ in parser.k_best(doc[start : start + 6], 2):
            assert (1, 3) in {bracket[1:] for bracket in tree.brackets()}
