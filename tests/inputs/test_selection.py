"""Measures are of running prose in the model's language, also after the trees were stored."""

import json
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_delim.inputs.language import foreign

ESSAY = "# Rain. More rain\n\nIt was abol-\nished. We **left**.\n\n| wet day | b |\n|---|---|\n"
GERMAN = "Viele Schüler glauben, dass Hausaufgaben abgeschafft werden sollten."


def test_what_is_left_out_is_told_and_can_be_taken_in(cli, measured):
    Path("a.md").write_text(ESSAY)
    told = "a.md: words left out: 3 in headings, 3 in tables; --all-text takes them in\n"
    assert cli("measure", "a.md")[2] == told
    assert [(row["W"], row["S"]) for row in measured("a.md")] == [("5", "2")]
    assert [(row["W"], row["S"]) for row in measured("a.md", "--all-text")] == [("11", "5")]
    assert cli("search", "wet", "a.md", "--count")[1:] == ("0\n", told)
    assert cli("search", "wet", "a.md", "--count", "--all-text")[1:] == ("1\n", "")


def test_an_essay_without_prose_gets_a_message(cli):
    Path("a.md").write_text("# Rain\n")
    status, out, err = cli("measure", "a.md")
    assert (status, out) == (1, "") and "no running prose; --all-text" in err


@pytest.mark.parametrize(
    "command",
    [
        *(f"parse in -o out.{suffix}" for suffix in ("jsonl", "spacy")),
        *(f"corpus in out --format {format}" for format in ("jsonl", "brackets", "docbin")),
    ],
)
def test_stored_trees_measure_as_their_text_does(cli, measured, command):
    Path("in").mkdir()
    Path("in/a.md").write_text(ESSAY)
    texts = [ESSAY, "It was abol-\r\nished.", GERMAN]
    Path("in/b.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))
    assert cli(*command.split())[0] == 0
    [out] = Path().glob("out*")
    for options, status in (([], 1), (["--all-text", "--any-language"], 0)):
        stored = [row | {"id": ""} for row in measured(out, *options, status=status)]
        assert stored == [row | {"id": ""} for row in measured("in", *options, status=status)]


def test_corpus_keeps_a_cell_and_the_text_in_which_its_offsets_count(cli):
    texts = ["<p>It <b>rains</b>.</p>", "It was abol-\r\nished."]
    Path("e.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))
    cli("corpus", "e.jsonl", "out")
    for line, text in zip(Path("out/000000.jsonl").read_text().splitlines(), texts, strict=True):
        record = json.loads(line)
        [sentence], counted = record["sentences"], record.get("spacy_delim.text", text)
        assert record["text"] == text and sentence["text"] == counted
        assert (sentence["tree"]["start_char"], sentence["tree"]["end_char"]) == (0, len(counted))
    cli("corpus", "e.jsonl", "docs", "--format", "docbin")
    docs = DocBin().from_disk("docs/000000.spacy").get_docs(spacy.vocab.Vocab())
    assert [(doc.text, doc.user_data["text"]) for doc in docs] == [
        ("It rains.", texts[0]),
        ("It was abolished.", texts[1]),
    ]


def test_another_language_gets_a_message_and_no_indices(cli, measured, cases):
    path = cases / "layout/german.txt"
    status, out, err = cli("measure", path)
    assert (status, out) == (1, "") and "German, not English; --any-language" in err
    assert len(measured(path, "--any-language")) == 1
    status, out, err = cli("parse", path)
    assert status == 0 and out and "German, not English" in err


@pytest.mark.parametrize(
    "text, lang, said",
    [
        ("我喜欢狗。它们很可爱。", "en", "Chinese, not English"),
        ("Я люблю Москву.", "en", "Russian, not English"),
        ("Write about your homework. " * 9 + f"{GERMAN} " * 30, "en", "German, not English"),
        (GERMAN.upper(), "en", "German, not English"),
        ("We stayed at home because it was raining.", "is", "English, not Icelandic"),
        ("Við vorum heima af því að það rigndi allan daginn.", "is", None),
        ("Kami tinggal di rumah karena hujan turun sepanjang hari.", "id", None),
        (GERMAN, "xx", None),
        ("i am agree becouse peoples is importent", "en", None),
        ("me no like scool", "en", None),
        ("My name is Juan Carlos Gutiérrez de la Vega.", "en", None),
        (
            f"He wrote “{GERMAN}”, and I think that he was right to say so about homework.",
            "en",
            None,
        ),
        ("12 + 30 = 42", "en", None),
    ],
)
def test_only_what_is_clearly_another_language_is_named(text, lang, said):
    assert foreign(text, lang) == said
