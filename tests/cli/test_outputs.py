"""An output has the format of its name, holds all that is known, and is whole."""

import csv
import gzip
import io
import json
import sys
import tempfile
import unicodedata
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_delim import read_trees
from spacy_delim.cli import main

TEXT = "We left because it was late. She said that it rained."
TAGGED = "(S (NP-SBJ (PRP We)) (VP (VBD left)))"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("e.csv").write_text(f"id,level,text\n007,B1,{TEXT}\n8,C2,It rains.\n")
    Path("t.mrg").write_text(TAGGED)


def measures(cli, path):
    status, out, err = cli("measure", path, "--fine")
    assert status == 0, err
    own = ("file", "row", "source")
    return [{k: v for k, v in r.items() if k not in own} for r in csv.DictReader(io.StringIO(out))]


@pytest.mark.parametrize(
    "command",
    [
        *(f"parse e.csv -o out.{suffix}" for suffix in ("jsonl", "jsonl.gz", "spacy", "spacy.gz")),
        *(f"corpus e.csv out --format {format}" for format in ("jsonl", "brackets", "docbin")),
    ],
)
def test_what_is_stored_measures_as_the_text_does(cli, command):
    assert cli(*command.split())[0] == 0
    rows = measures(cli, next(Path().glob("out*")))
    assert rows == measures(cli, "e.csv")
    assert [rows[0][key] for key in ("level", "adverbial_clauses", "unsure")] == ["B1", "1", "0"]


def test_parse_writes_docs_with_their_text_and_cells(cli):
    cli("parse", "e.csv", "-o", "out.spacy")
    first, _ = DocBin().from_disk("out.spacy").get_docs(spacy.vocab.Vocab())
    assert (first.text, first.user_data["id"], len(first._.trees)) == (TEXT, "007", 2)


def test_a_row_without_text_keeps_its_cells(cli):
    Path("e.csv").write_text("id,text\n1,\n")
    record = json.loads(cli("parse", "e.csv", "--format", "jsonl")[1])
    assert (record["fields"], record["tree"]) == ({"id": "1"}, None)


def test_a_corpus_keeps_function_tags_unasked(cli):
    cli("convert", "t.mrg", "t.spacy")
    assert cli("convert", "t.spacy", "-", "--functions")[1] == f"{TAGGED}\n"


@pytest.mark.parametrize("gz", ["", ".gz"])
@pytest.mark.parametrize(
    "command, suffix, start",
    [
        ("parse e.csv", "conllu", "# sent_id = e.csv:2:1\n"),
        ("parse e.csv", "jsonl", '{"file": "e.csv", "row": 2, "number": 1, "text": "We left'),
        (
            "parse e.csv",
            "TSV",
            "file\trow\tid\tlevel\tsentence\ttext\tbrackets\tconfidence\tblock\r",
        ),
        ("parse e.csv", "txt", "(S (NP (PRP We))"),
        ("parse e.csv --format jsonl", "json", '{"file"'),
        ("convert t.mrg", "jsonl", '{"file": "t.mrg", "number": 1, "text": "We left"'),
        ("convert t.mrg", "conllu", "# sent_id = 1\n"),
        ("measure t.mrg", "csv", "file,W,S,"),
        ("measure t.mrg", "tsv", "file\tW\tS\t"),
        ("measure t.mrg", "jsonl", '{"file": "t.mrg", "W": 2, "S": 1,'),
        ("rules t.mrg", "tsv", "parent\tchildren\t"),
        ("search NP t.mrg", "tsv", "file\tsentence\tleft\t"),
        ("search NP t.mrg", "mrg", "(NP (PRP We))\n"),
        ("search NP t.mrg --count", "jsonl", '{"count": 1}\n'),
        ("draw t.mrg", "svg", "<svg"),
        ("trace t.mrg", "html", "<!"),
    ],
)
def test_the_suffix_chooses_the_format(cli, command, suffix, start, gz):
    path = Path(f"out.{suffix}{gz}")
    assert cli(*command.split(), *["-o"] * ("convert" not in command), path)[0] == 0
    assert (gzip.decompress if gz else bytes)(path.read_bytes()).decode().startswith(start)


@pytest.mark.parametrize(
    "command",
    [
        "measure t.mrg -o x.conllu",
        "rules t.mrg -o x.spacy",
        "search NP t.mrg -o x.svg",
        "parse e.csv -o x.docx",
        "parse e.csv -o x.mrg.xz",
        "trace t.mrg -o x.csv",
        "evaluate en_fast t.mrg -o x.csv",
    ],
)
def test_a_name_of_another_format_is_refused(cli, command):
    status, _, err = cli(*command.split())
    assert status == 1 and "must end in" in err and not list(Path().glob("x.*"))


@pytest.mark.parametrize("command", ["measure", "rules", "search NP --per-essay"])
def test_a_run_that_fails_leaves_the_former_table(cli, command):
    assert cli(*command.split(), "t.mrg", "-o", "out.csv")[0] == 0
    before = Path("out.csv").read_bytes()
    assert cli(*command.split(), "e.csv", "--text-field", "essay", "-o", "out.csv")[0] == 1
    assert Path("out.csv").read_bytes() == before


def test_a_killed_runs_folder_is_refused_however_it_is_named(cli, monkeypatch):
    def kill(*args):
        raise KeyboardInterrupt

    command = "corpus e.csv out --format brackets --shard-size 1".split()
    with monkeypatch.context() as patch:
        patch.setattr("spacy_delim.collection.output.OutputFolder.finish", kill)
        assert cli(*command)[0] == 130
    for reader in ("measure out", "search NP out/*.mrg", "rules .", "convert out/000000.mrg -"):
        status, out, err = cli(*reader.split())
        assert (status, out) == (1, "") and "has not finished" in err
    with pytest.raises(ValueError, match="has not finished"):
        list(read_trees("out"))
    assert cli(*command)[0] == 0 and len(measures(cli, "out")) == 2
    Path("out/000001.mrg").unlink()
    assert "000001.mrg is missing" in cli("measure", "out")[2]


@pytest.mark.parametrize(
    "name, content, message",
    [
        ("a.csv", b"id,essay\n1,It rains.\n", "no text was parsed"),
        ("a.jsonl", b'{"text": " "}\n{broken\n', "no text was parsed"),
        ("a.jsonl.gz", gzip.compress(b'{"text": "Go."}\n' * 9)[:-9], "damaged gzip"),
    ],
)
def test_corpus_fails_if_it_parses_nothing_or_loses_the_rest_of_a_file(cli, name, content, message):
    Path(name).write_bytes(content)
    for _ in range(2):
        status, _, err = cli("corpus", name, "out")
        assert status == 1 and message in err.partition("error: ")[2]
    assert cli("measure", "out")[0] == 1


def test_in_corpus_a_stray_quote_is_one_bad_record(cli):
    Path("a.csv").write_text('id,text\n1,Go.\n2,"Go" now.\n3,Go.\n')
    status, _, err = cli("corpus", "a.csv", "out")
    assert status == 0 and "line 3: a quote" in err
    assert [row["id"] for row in measures(cli, "out")] == ["1", "3"]


def test_csv_has_one_line_end_where_the_console_would_translate_it(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), newline="\r\n"))
    assert main(["rules", "t.mrg"]) == 0
    assert sys.stdout.buffer.getvalue().startswith(b"parent,children,count,share_of_parent\r\nS,")


def test_a_workbook_holds_any_text_and_passes_through_no_other_file(cli, monkeypatch):
    openpyxl = pytest.importorskip("openpyxl")
    cells = ["a\ufffeb\x01", "<r><t>x</t></r>", "_x0041_", "http://a.org", "{=A1}", 10**17 + 1]
    Path("e.jsonl").write_text(json.dumps({**dict(zip("abcdef", cells)), "text": "Go."}))
    with monkeypatch.context() as patch:
        patch.setattr(tempfile, "tempdir", "no such folder")
        assert cli("measure", "e.jsonl", "-o", "out.xlsx")[0] == 0
    _, row = openpyxl.load_workbook("out.xlsx").active.values
    assert row[2:8] == ("a_xFFFE_b_x0001_", *map(str, cells[1:]))  # Excel's own escapes


def test_conllu_has_valid_ids_composed_text_and_true_spacing(cli):
    conllu = pytest.importorskip("conllu")
    text = unicodedata.normalize("NFD", "We like the café.They like it. Go.")
    Path("my essay.csv").write_text(f"my level,text\nB1,{text}\n", "utf-8")
    first, second, _ = conllu.parse(cli("parse", "my essay.csv", "--format", "conllu")[1])
    assert first.metadata["sent_id"] == "my%20essay.csv:2:1"
    assert (first.metadata["text"], first[3]["form"]) == ("We like the café.", "café")
    assert (first[-1]["misc"], second[-1]["misc"]) == ({"SpaceAfter": "No"}, None)
    assert first.metadata["meta::my%20level"] == "B1" and "SBJ" in first.metadata["constituency"]
