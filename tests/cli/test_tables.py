import csv
import io
from pathlib import Path

import pytest
from support import DOGS, SAID

from spacy_delim.files import Source
from spacy_delim.inputs import workbooks

CANT = "(S (NP (PRP We)) (VP (MD ca) (RB n't) (VP (VB buy) (NP (NN tea)))) (. .))"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.mrg").write_text(f"{DOGS}\n{SAID}\n")
    Path("b.mrg").write_text(CANT)
    Path("mine.txt").write_text(
        "# Mine\nmodals = MD\nplaces: PP < (IN < in)\nper_clause = modals / C\n"
    )


@pytest.fixture
def rows(cli):
    def run(*args):
        status, out, err = cli(*args)
        assert status == 0, err
        return list(csv.reader(io.StringIO(out)))

    return run


def test_a_row_for_each_match_with_its_context_and_named_nodes(rows):
    assert rows("search", "VP < MD=modal ?< RB=not", "a.mrg", "b.mrg", "--format", "csv") == [
        ["file", "sentence", "left", "match", "right", "label", "modal", "not"],
        [
            "a.mrg",
            "2",
            "The old cook said that we",
            "should buy tea and jam",
            ".",
            "VP",
            "should",
            "",
        ],
        ["b.mrg", "1", "We", "can't buy tea", ".", "VP", "ca", "n't"],
    ]


def test_counts_and_rates_for_each_essay_and_pattern(rows, cli):
    assert rows("search", "--patterns", "mine.txt", "a.mrg", "b.mrg", "--per-essay") == [
        ["file", "pattern", "matches", "words", "per_1000_words"],
        ["a.mrg", "modals", "1", "15", "66.6667"],
        ["a.mrg", "places", "1", "15", "66.6667"],
        ["b.mrg", "modals", "1", "5", "200"],
        ["b.mrg", "places", "0", "5", "0"],
    ]
    assert (
        cli("search", "--patterns", "mine.txt", "b.mrg", "--count")[1] == "modals\t1\nplaces\t0\n"
    )


def test_a_frequency_table(rows):
    assert rows("search", "PRP|MD", "a.mrg", "b.mrg", "--frequencies")[:2] == [
        ["match", "count", "essays"],
        ["we", "2", "2"],
    ]


def test_a_users_counts_and_ratios_join_the_measures(rows, cli):
    header, values = rows("measure", "a.mrg", "--patterns", "mine.txt")
    assert list(zip(header, values))[-3:] == [
        ("modals", "1"),
        ("places", "1"),
        ("per_clause", "0.3333"),
    ]
    assert (
        rows("measure", "a.mrg", "--patterns", "mine.txt", "--list", "places")[1][-1] == "in parks"
    )
    Path("mine.txt").write_text("a = NP\nb = NP <\n")
    assert "mine.txt, line 2: column 5" in cli("measure", "a.mrg", "--patterns", "mine.txt")[2]


def test_grammar_rules(rows):
    assert ["NP", "PRP", "1", "0.5"] in rows("rules", "b.mrg")
    assert ["b.mrg", "NN", "tea", "1", "1"] in rows("rules", "b.mrg", "--lexical", "--per-essay")


def test_unsure_sentences_are_counted_and_listed(rows):
    hard = "Because so the of which than by."
    Path("a.txt").write_text(f"The cat sleeps. {hard}")
    assert [row[-1] for row in rows("measure", "a.txt", "b.mrg")] == ["unsure", "0.5", ""]
    assert [row[3] for row in rows("measure", "a.txt", "--list", "unsure")] == ["text", hard]


def test_a_workbook_holds_text_and_no_formula(cli):
    openpyxl = pytest.importorskip("openpyxl")
    Path("e.csv").write_text("S,score,text\n=1+1,-2,It rains.\n")
    assert cli("measure", "e.csv", "-o", "out.xlsx")[0] == 0
    header, row = openpyxl.load_workbook("out.xlsx").active.rows
    assert [(a.value, b.value) for a, b in zip(header, row)][2:6] == [
        ("S_given", "=1+1"),
        ("score", "-2"),
        ("W", 2),
        ("S", 1),
    ]
    assert row[2].data_type == "s" and ",'=1+1,-2," in cli("measure", "e.csv")[1]


@pytest.mark.parametrize("table", ['id, text\n a, "Go, now."\n', "sep=;\nid;text\na;Go, now.\n"])
def test_spaces_after_commas_and_excels_sep_line_change_nothing(rows, table):
    Path("e.csv").write_text(table)
    assert rows("measure", "e.csv")[1][:4] == ["e.csv", "2", "a", "2"]


def test_an_empty_file_of_json_lines_is_reported(cli):
    Path("e.jsonl").write_text("\n")
    assert cli("measure", "e.jsonl")[::2] == (1, "error: e.jsonl: the file is empty\n")


def test_a_workbook_with_a_filled_last_column(cli, tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    cells = {"B1": "text", "XFD1": "last", "B3": "Dogs run.", "E3": 0, "XFD3": "x"}
    for place, value in cells.items():
        book.active[place] = value
    book.save(path := tmp_path / "wide.xlsx")
    [sheet] = workbooks.sheets(Source.of(path), path.open("rb"), print).values()
    assert sheet.rows == [["text", "", "last"], [], ["Dogs run.", 0, "x"]]
    [row] = csv.DictReader(io.StringIO(cli("measure", path)[1]))
    assert [row[key] for key in ("row", "column_5", "last", "W")] == ["3", "0", "x", "2"]
