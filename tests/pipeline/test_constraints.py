import pytest
import spacy
from spacy.tokens import Doc, Span

from spacy_delim import DelimError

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
