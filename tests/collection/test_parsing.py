import pytest

from spacy_delim.collection import parsing
from spacy_delim.inputs.essays import Essay
from spacy_delim.pieces import pieces


@pytest.mark.parametrize(
    "unit", ["The rain stopped.\n\n", "The rain stopped. ", "rain ", "雨だ。", "x", "\n"]
)
def test_long_text_is_cut_into_bounded_pieces_without_loss(unit):
    text = unit * (500_000 // len(unit))
    found = list(pieces(text.splitlines(keepends=True)))
    assert "".join(found) == text and all(piece.endswith(unit) for piece in found)
    assert unit == "x" or max(map(len, found)) <= 200_000


def test_offsets_run_on_across_pieces():
    text = "The rain  stopped.\n\n" * 2500
    [essay] = parsing.TextParser("en_fast").parse([Essay("a", lines=text.splitlines())])
    last = list(essay.sentences)[-1].tree.to_dict()
    assert (last["start_char"], last["start"]) == (len(text) - 20, 6 * 2499)


def test_the_vocabulary_stays_bounded(monkeypatch):
    monkeypatch.setattr(parsing, "_MAX_STRINGS", 500)
    parser = parsing.TextParser("en_fast", form="lines")
    parser.batch_characters, start = 2000, len(parser.nlp.vocab.strings)
    [essay] = parser.parse([Essay("a", lines=(f"w{i}x v{i}y" for i in range(1000)))])
    assert max(len(parser._nlp.vocab.strings) for _ in essay.sentences) < start + 1000
