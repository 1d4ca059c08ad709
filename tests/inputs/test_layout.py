"""An essay is its running prose, however its lines lie."""

import json
import textwrap
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_delim.inputs.layout import lay_out
from spacy_delim.inputs.prose import is_prose

FORMS = """crcrlf.txt headings-table.docx html-comment-first.html markdown.md pdf-hyphenation.txt
pdf-page-break.txt wrapped-double-spaced.txt""".split()


def mended(text):
    return lay_out(text, [], "en").text


@pytest.fixture
def plain(cases):
    return (cases / "layout/plain.txt").read_text()


def wrapped(text, width, gap):
    return "\n\n".join(gap.join(textwrap.wrap(part, width)) for part in text.split("\n\n"))


@pytest.mark.parametrize("name", FORMS)
def test_every_form_measures_as_clean_text_does(measured, cases, name):
    [row] = measured(cases / "layout" / name)
    assert [row] == measured(cases / "layout/plain.txt") and (row["W"], row["S"]) == ("113", "6")


@pytest.mark.parametrize("name", FORMS[:1] + FORMS[2:])
def test_so_does_every_form_in_a_cell(measured, cases, name):
    text = (cases / "layout" / name).read_bytes().decode()
    Path("e.jsonl").write_text(json.dumps({"text": text}))
    assert measured("e.jsonl") == measured(cases / "layout/plain.txt")


@pytest.mark.parametrize("width", [35, 50, 66, 80, 120])
@pytest.mark.parametrize("gap", ["\n", "\n\n", "  \n\n\n", "\r\r\n"])
def test_lines_of_any_width_and_spacing(measured, cases, plain, width, gap):
    Path("a.txt").write_bytes(wrapped(plain, width, gap).encode())
    assert measured("a.txt") == measured(cases / "layout/plain.txt")


def test_a_long_double_spaced_text_is_not_cut_inside_a_sentence(measured, plain):
    Path("a.txt").write_text(wrapped(f"{plain}\n" * 100, 60, "\n\n"))
    assert [(row["W"], row["S"]) for row in measured("a.txt")] == [("11300", "600")]


@pytest.mark.parametrize(
    "broken, whole",
    [
        ("It was abol-\nished.", "It was abolished."),
        ("In the even-\n\ning.", "In the evening."),
        ("We are prac-\n  tising.", "We are practising."),
        ("IT WAS ABOL-\nISHED.", "IT WAS ABOLISHED."),
        ("A well\xad\nknown fact.", "A wellknown fact."),
        ("A well-\nknown fact.", "A well-known fact."),
        ("My mother-in-\nlaw came.", "My mother-in-law came."),
        ("An anti-\nAmerican view.", "An anti-American view."),
        ("In 1990-\n1995.", "In 1990-1995."),
        ("Both pre-\nand post-war.", "Both pre- and post-war."),
        ("We co-operate. They co-\noperate.", "We co-operate. They co-operate."),
        ("It is eﬃcient.\0", "It is efficient. "),
        ("It \x1b[31mrains\x1b[0m.", "It rains."),
        ("We saw that\n\n3\n\n\fit rained.", "We saw that it rained."),
        ("We saw\n\fLee 2\nthat it\n\fLee 3\nrained.", "We saw that it rained."),
    ],
)
def test_what_a_page_broke_is_whole_again(broken, whole):
    assert mended(broken) == whole


@pytest.mark.parametrize(
    "text",
    [
        "The woods are dark and very deep\nBut I have many vows to keep\n\n"
        "And far to go before the night\nAnd far to go without a light\n",
        "We need these things for the long trip:\n\n- a tent that does not let the rain in\n\n"
        "- a stove that will burn wood or gas\n\n- food for at least seven or eight days\n",
        "can you tell me what time it is now\n\nplease set an alarm for seven tonight\n\n"
        "what is the weather like in the north\n",
        "It rained all day.\n\fWe stayed in.\n",
        "I waited -\nand waited.\n",
    ],
)
def test_verse_lists_and_messages_stay_as_they_are(text):
    passage = lay_out(text, [], "en")
    assert (passage.text, list(passage.blocks)) == (text, [])


def test_lines_stay_lines_when_the_user_says_so(parsed):
    Path("a.txt").write_text("It was abol-\nished.\n")
    for option in (["--input", "lines"], ["--input", "tokens"], ["--line-ends"]):
        assert [record["text"] for record in parsed("a.txt", *option)] == ["It was abol-", "ished."]


def test_a_title_is_a_heading_and_a_sentence_without_its_stop_is_not(parsed, plain):
    first, second, _ = plain.split("\n\n")
    table = "Land\tHours\tScore\nFinland\t2.8\t520"
    Path("a.txt").write_text(
        f"Anna Lee\nENG 101\n\nMy summer job\n\n{first}\n\nMy name is Anna\n\n{second}\n\n{table}\n"
    )
    blocks = {record["text"]: record["block"] for record in parsed("a.txt")}
    assert [text for text, block in blocks.items() if block != "prose"] == [
        *("Anna Lee", "ENG 101", "My summer job"),
        *table.split(),
    ]
    assert (blocks["My name is Anna"], blocks["2.8"]) == ("prose", "table")


def test_offsets_count_in_the_file_as_it_was_written(parsed, plain):
    text = wrapped(f"{plain}\n" * 70, 60, "\n\n").replace("abolished", "abol-\nished")
    Path("a.txt").write_text(text := text.replace("ffi", "ﬃ"), "utf-8")
    nodes = [(record["tree"], record["text"]) for record in parsed("a.txt")]
    assert len(nodes) == 6 * 70
    for node, written in nodes:
        found = text[node["start_char"] : node["end_char"]]
        assert written in (None, found)
        nodes += [(child, None) for child in node.get("children", ())]
        assert node.get("word") in (None, found.replace("-\n", "").replace("ﬃ", "ffi"))


PARTS = ["the rain fell on the ", "Day", "well-", "known", ".", " ", "\n", "\r\n", "\f", "\t", "ﬁ"]


@given(st.lists(st.sampled_from(PARTS), max_size=40).map("".join))
def test_every_letter_keeps_its_place_in_the_source(text):
    passage = lay_out(text, [], "en")
    for i, letter in enumerate(passage.text):
        found = text[passage.in_source(i) : passage.in_source(i + 1, is_end=True)]
        assert not letter.isalpha() or found in (letter, "ﬁ")
    assert all(a.end <= b.start for a, b in zip(passage.blocks, passage.blocks[1:]))


def test_japanese_that_is_wrapped_in_the_middle_of_words_is_joined():
    text = "昨日の午後、駅前の図書館で友達と一緒に歴史の本を何冊か借りてきました。" * 3
    wrapped = "\n".join(text[i : i + 22] for i in range(0, len(text), 22))
    assert lay_out(f"図書館\n{wrapped}\n", [], "ja").text == f"図書館\n{text}\n"
    listed = "買い物\n新鮮な野菜と果物を少しずつ\n牛乳\n明日の朝に食べるための食パンを一斤\n卵\n"
    assert lay_out(listed, [], "ja").text == listed


def test_japanese_with_latin_names_and_footnotes_is_prose():
    paragraph = "この言語は、Python[1]とも呼ばれ、広く使われている。開発は、今も続いている。"
    assert is_prose("\n".join([paragraph] * 4))
