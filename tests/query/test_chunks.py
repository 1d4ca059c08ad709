import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_delim import DelimError, chunks

TEXT = "The old cook said that we should buy tea and jam, since the shop closes at noon.  "
TEXT += "We didn't.\n\nFine."


@pytest.mark.parametrize(
    "size, expected",
    [
        (100, [TEXT]),
        (19, [TEXT[:82], "We didn't.\n\nFine."]),
        (
            7,
            [
                "The old cook said that ",
                "we should buy tea and jam, ",
                "since the shop closes at noon.  ",
                "We didn't.\n\nFine.",
            ],
        ),
    ],
)
def test_cuts_fall_between_the_highest_phrases(nlp, size, expected):
    assert [span.text_with_ws for span in chunks(nlp(TEXT), size)] == expected


@given(st.integers(1, 12), st.integers(0, 27), st.integers(0, 27))
def test_chunks_cover_a_span_and_keep_to_the_size(nlp, size, start, end):
    span = nlp(TEXT)[start:end]
    found = chunks(span, size)
    assert [token.i for chunk in found for token in chunk] == [token.i for token in span]
    assert all(sum(not token.is_space for token in chunk) <= size for chunk in found)


def test_no_chunk_opens_with_a_comma_or_half_a_word(nlp):
    assert not {chunk[0].text for chunk in chunks(nlp(TEXT), 3)} & {",", ".", "n't"}


@pytest.mark.parametrize("size", [0, 2.5])
def test_the_size_is_a_whole_number(nlp, size):
    with pytest.raises(DelimError, match="max_words"):
        chunks(nlp("Go."), size)
