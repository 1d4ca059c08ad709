import json

import pytest
import spacy
from spacy.tokens import Doc
from support import CASES

from spacy_delim.corpora.passages import conllu_passages, score_boundaries
from spacy_delim.ml import boundaries
from spacy_delim.pipeline.segmentation import MAX_TOKENS

KINDS = [
    json.loads(line)["sentences"] for line in (CASES / "boundaries.jsonl").open(encoding="utf-8")
]


def cut(nlp, text):
    return [sentence.text_with_ws for sentence in nlp(text).sents]


@pytest.mark.parametrize(
    "sentences",
    [
        ["He left. ", "“Why?” she asked. ", "(Nobody knew.) ", "It rained."],
        ['She said "Go." ', '"No," he said.'],
        ["Opening hours\n\n", "We open at\nnine, says Dr. Roe."],
        ["雨だ。", "「行こう。」", "はい。"],
    ],
)
def test_sentence_boundaries(nlp, sentences):
    if not sentences[0].isascii():
        doc = Doc(nlp.vocab, words := list("".join(sentences)), [False] * len(words))
    assert cut(nlp, "".join(sentences) if sentences[0].isascii() else doc) == sentences


@pytest.mark.parametrize("sentences", KINDS)
def test_the_hard_kinds(nlp, sentences):
    assert cut(nlp, "".join(sentences)) == sentences


@pytest.mark.parametrize("window", [1, 5, 64])
def test_scores_do_not_depend_on_where_the_windows_fall(monkeypatch, window):
    texts = [" ".join(sentences).split() for sentences in KINDS]
    paragraphs = [boundaries.Paragraph(words, [" "] * len(words)) for words in texts]

    def scores(size):
        monkeypatch.setattr(boundaries, "_WINDOW", size)
        return boundaries.score_starts(boundaries.bundled_weights("en_sentences"), paragraphs)

    assert scores(window) == pytest.approx(scores(10**6), abs=1e-4)


def test_boundaries_on_web_text(nlp, treebanks):
    def find(text):
        return (sentence.start_char for sentence in nlp(text).sents)

    passages = conllu_passages(treebanks / "ewt" / "en_ewt-ud-dev.conllu")
    assert score_boundaries(passages, find).f1 >= 0.925


def test_flags_that_are_set_are_kept_and_the_rest_is_decided(nlp):
    doc = nlp.make_doc("It rained. We left. They stayed and she slept.")
    doc[3].is_sent_start, doc[8].is_sent_start = False, True
    assert cut(nlp, doc) == ["It rained. We left. ", "They stayed ", "and she slept."]


def test_every_line_end_can_be_a_boundary(nlp):
    text, by_line = "The bank said that it would\nraise rates. We left.", spacy.blank("en")
    by_line.add_pipe("delimiter_parser", config={"line_ends": True})
    assert cut(by_line, text) == ["The bank said that it would\n", "raise rates. ", "We left."]
    assert len(cut(nlp, text)) == 2


def test_text_without_a_boundary_is_cut_to_a_bounded_length(nlp):
    assert max(map(len, nlp("and the " * 1200).sents)) == MAX_TOKENS


@pytest.mark.parametrize(
    "sentences",
    [
        ["He moved to the U.S. ", "Prices fell."],
        ["He joined the U.S. Army in May."],
        ["The café opens\nat nine. ", "It is warm."],
        ["However, Some people disagree, They want more. ", "[Name] is one of them."],
        ["I like my school ,because it is big .", "It has a pool ."],
        ['"Time out!" Chad called.'],
        ["Here is a tip: Never pay twice."],
    ],
)
def test_abbreviations_and_the_habits_of_learners(nlp, sentences):
    assert cut(nlp, "".join(sentences)) == sentences
