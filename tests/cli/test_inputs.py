"""A file is a kind that is read, or it is refused by name. Nothing is overwritten."""

import csv
import gzip
import io
import json
import os
import resource
import shutil
import subprocess
import unicodedata
import zipfile
from pathlib import Path

import pytest
from support import CASES, COMMAND, DOGS, ROOT

from spacy_delim import read_trees

FILES = CASES / "files"
ESSAYS = [
    ["id", "group", "text"],
    ["007", "a", "It rains.\nWe stay in."],
    ["8", "b", "I can't, café."],
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text("It rains. We stay in.")
    Path("t.mrg").write_text(f"{DOGS}\n")


def table(result):
    status, out, err = result
    assert status == 0, err
    return list(csv.DictReader(io.StringIO(out)))


def write_csv(path, rows=ESSAYS, encoding="utf-8", **dialect):
    with open(path, "w", encoding=encoding, newline="") as stream:
        csv.writer(stream, **dialect).writerows(rows)


def test_a_citation_does_not_make_prose_a_treebank(cli):
    assert table(cli("measure", FILES / "citation-line.txt"))[0]["W"] == "12"


def test_a_folder_may_mix_utf_8_and_cp1252(cli):
    first, second = table(cli("measure", FILES / "mixed-encodings", "--per-sentence"))
    assert first | {"file": ""} == second | {"file": ""} and "café" in first["text"]


def test_a_first_accent_far_into_a_file_is_read(cli):
    for encoding in ("cp1252", "utf-8"):
        Path("t.mrg").write_text(f"{DOGS}\n" * 8000 + "(NP (NN café))", encoding)
        assert cli("search", "café", "t.mrg", "--count")[1] == "1\n"


def zipped(*names):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name in names:
            archive.writestr(name, "x")
    return data.getvalue()


@pytest.mark.parametrize("name", ["essay.txt", "essay"])
@pytest.mark.parametrize(
    "content, kind",
    [
        ((FILES / "parse-bits.gold_conll").read_bytes(), "CoNLL with parse bits"),
        ((FILES / "square-brackets.txt").read_bytes(), "square brackets"),
        (
            b"#BOS 1\nEs\tPPER\t--\tSB\t500\nregnet\tVVFIN\t--\tHD\t500\n#500\tS\t--\t--\t0\n"
            b"#EOS 1",
            "Negra",
        ),
        (b"# text = Go\n1\tGo\tgo\tVERB\tVB\t_\t0\troot\t_\t_\n", "CoNLL-U"),
        (b"%PDF-1.4\n1 0 obj", "PDF"),
        (b"{\\rtf1\\ansi It rains.}", "RTF"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "Word or Excel"),
        (b"\x89PNG\r\n", "picture"),
        (bytes(range(1, 256)), "binary"),
        (zipped("mimetype", "content.xml"), "OpenDocument"),
        (zipped("essay.txt"), "zip archive"),
        (zipped("word/document.xml"), "damaged"),
        (b'[\n  {"text": "It rains."}\n]', "JSON"),
        (b'{\n  "text": "It rains."\n}', "JSON"),
        (b"<!-- A note -->\n<?xml version='1.0'?><s>It rains.</s>", "XML"),
        (b"id,essay\n1,It rains.\n2,We stay in.\n", "no column 'text'"),
        (b"t.mrg:1\t(NP (NNS Dogs))\n", "output of `search`"),
    ],
)
def test_another_kind_is_refused_by_name(cli, name, content, kind):
    Path(name).write_bytes(content)
    for more in ([], ["--encoding", "latin-1"]):
        status, out, err = cli("search", "NP", name, "--count", *more)
        assert (status, out) == (1, "") and f"{name}: " in err and kind in err


@pytest.mark.parametrize(
    "text",
    [
        "Dear Sam, hello\nWe came, we saw\n",
        "[Applause] It rains.\n[1] We stay in.\n",
        "1. Go home\n2. Sleep\n",
        "(a) It rains (we hear).\n(b) We stay in (for now).\n",
        "<3 you\n",
    ],
)
def test_prose_that_resembles_a_format_is_prose(cli, text):
    Path("a.txt").write_text(text)
    assert table(cli("measure", "a.txt"))[0]["unsure"] != ""


@pytest.mark.parametrize(
    "command", ["measure a.txt", "measure a.txt --per-sentence", "trace t.mrg", "draw t.mrg -o -"]
)
def test_our_own_tables_and_pages_are_not_taken_for_essays(cli, command):
    Path("out.txt").write_text(cli(*command.split())[1], "utf-8")
    assert cli("measure", "out.txt")[0] == 1


def test_parse_refuses_trees_and_a_header_is_not_passed_over_in_silence(cli):
    assert "holds trees" in cli("parse", "t.mrg")[2]
    Path("t.mrg").write_text(f"My corpus\n{DOGS}\n")
    assert "t.mrg, line 1: 'My corpus'" in cli("search", "NP", "t.mrg")[2]
    with pytest.warns(UserWarning, match="My corpus"):
        list(read_trees("t.mrg"))


@pytest.mark.parametrize(
    "pattern, name, options, count",
    [
        ("NP < NN", "spmrl.ptb", [], 1),
        ("VBDI < svaf", "lemmas.psd", ["--drop-lemmas"], 1),
        ("S > _ROOT_", "hoped.mrg", [], 1),
        ("VP <<< worked", "hoped.mrg", [], 2),
        ("S < VP | NP < PRP", "hoped.mrg", [], 4),
        ("S < VP|NP < PRP", "hoped.mrg", [], 0),
        (r"/^(x|(?i)we)$/", "hoped.mrg", [], 1),
        (r"/^\p{Lu}\p{Lower}+$/", "hoped.mrg", [], 1),
    ],
)
def test_dialects_of_trees_and_of_patterns(cli, pattern, name, options, count):
    for path in (FILES / name, shutil.copy(FILES / name, "renamed.txt")):
        assert cli("search", pattern, path, "--count", *options)[1] == f"{count}\n"


def test_null_elements_and_escapes():
    [tree] = read_trees(FILES / "null-element.psd")
    assert " ".join(tree.words) == "She said it rained ."
    Path("t.mrg").write_text(r"(NP (CD 1\/2) (SYM \*))")
    assert next(read_trees("t.mrg")).words == ["1/2", "*"]


def test_convert_and_search_keep_function_tags_and_traces_when_asked(cli):
    raw = "(S (NP-SBJ-1 (PRP We)) (VP (VBD left) (NP (-NONE- *T*-1))))"
    tagged = "(S (NP-SBJ (PRP We)) (VP (VBD left)))\n"
    Path("t.mrg").write_text(raw)
    assert cli("convert", "t.mrg", "-", "--raw")[1] == f"{raw}\n"
    cli("convert", "t.mrg", "t.spacy", "--functions")
    assert cli("convert", "t.spacy", "-", "--functions")[1] == tagged
    assert "SBJ" not in cli("convert", "t.spacy", "-")[1]
    assert cli("search", "NP-SBJ", "t.spacy", "--functions")[1] == "t.spacy:1\t(NP-SBJ (PRP We))\n"
    assert cli("convert", "t.spacy", "-", "--traces")[1] == f"{raw}\n"


def test_given_escapes_parse_as_brackets(cli):
    Path("a.txt").write_text("It rains -LRB- a lot -RRB- .\nIt rains ( a lot ) .")
    escaped, plain = cli("parse", "a.txt", "--input", "tokens")[1].splitlines()
    assert escaped == plain


def test_composed_and_decomposed_accents_give_the_same_counts(cli):
    text = "Zoé liked the café. Her résumé (in Español) is naïve, Renée's isn't."
    for form in ("NFC", "NFD"):
        Path(f"{form}.txt").write_text(unicodedata.normalize(form, text), "utf-8")
    first, second = table(cli("measure", "NFC.txt", "NFD.txt"))
    assert first | {"file": ""} == second | {"file": ""}
    assert cli("search", "café", "NFD.txt", "--count")[1] == "1\n"
    record = json.loads(cli("parse", "NFD.txt", "--format", "jsonl")[1].splitlines()[0])
    assert record["text"] == unicodedata.normalize("NFD", "Zoé liked the café.")


def test_evalbs_quote_label_and_failed_parses(cli):
    def scores(name, *more):
        return json.loads(cli("score", FILES / f"{name}.gold", *more, "--json")[1])

    quotes = scores("quotes", FILES / "quotes.predicted", "--params", FILES / "quotes.prm")
    assert (quotes["recall"], quotes["precision"]) == (75, 100)
    for failure in ("", "(ROOT)", "(())"):
        text = (FILES / "failed.predicted").read_text().replace("\n\n", f"\n{failure}\n")
        Path("p.mrg").write_text(text)
        failed = scores("failed", "p.mrg")
        assert (failed["skipped_sentences"], failed["valid_sentences"], failed["f1"]) == (1, 2, 100)


def write_xlsx(path):
    book = pytest.importorskip("openpyxl").Workbook()
    for row in [["My study"], [], *ESSAYS]:
        book.active.append(row)
    book.save(path)


def write_jsonl(path):
    Path(path).write_text(
        "".join(json.dumps(dict(zip(ESSAYS[0], row))) + "\n" for row in ESSAYS[1:])
    )


@pytest.mark.parametrize(
    "name, write",
    [
        ("e.csv", write_csv),
        ("e.csv", lambda path: write_csv(path, encoding="cp1252", delimiter=";")),
        ("e.txt", lambda path: write_csv(path, encoding="utf-16", delimiter="\t")),
        ("e.xlsx", write_xlsx),
        ("e.jsonl", write_jsonl),
    ],
)
def test_a_table_gives_a_row_for_each_essay_with_its_other_columns(cli, name, write):
    write(name)
    rows = table(cli("measure", name))
    assert [(r["id"], r["group"], r["S"], r["W"]) for r in rows] == [
        ("007", "a", "2", "5"),
        ("8", "b", "1", "4"),
    ]
    assert table(cli("measure", name, "--per-sentence"))[-1]["text"] == "I can't, café."


def test_a_bad_row_costs_no_other(cli):
    Path("e.csv").write_text("id,essay\n1,It rains.\n2,Well, no.\n3,\n4,We stay in.\n")
    status, out, err = cli("measure", "e.csv", "--text-field", "essay")
    assert status == 1 and [row["id"] for row in csv.DictReader(io.StringIO(out))] == ["1", "4"]
    assert "row 3 has 3 cells" in err and "row 4: the essay is empty" in err


def test_a_word_document_is_read_as_word_shows_it(cli):
    docx = pytest.importorskip("docx")
    document = docx.Document()
    document.add_heading("My summer")
    paragraph = document.add_paragraph("We went ")
    changes = "<w:del><w:r><w:delText>away</w:delText></w:r></w:del>"
    changes += "<w:ins><w:r><w:t>home.</w:t></w:r></w:ins>"
    paragraph._p.extend(docx.oxml.parse_xml(f"<w:p {docx.oxml.ns.nsdecls('w')}>{changes}</w:p>"))
    document.add_table(1, 1).cell(0, 0).text = "It rained."
    document.save("e.docx")
    rows = table(cli("measure", "e.docx", "--per-sentence", "--all-text"))
    assert [row["text"] for row in rows] == ["My summer", "We went home.", "It rained."]


@pytest.mark.parametrize("format", ["jsonl", "brackets", "docbin"])
def test_the_output_of_corpus_gives_a_row_for_each_essay(cli, format, monkeypatch):
    monkeypatch.setattr("spacy_delim.pieces.PIECE", 20)
    Path("in").mkdir()
    write_csv("in/e.csv")
    Path("in/long.txt").write_text("It rains today.\n\n" * 9)
    assert cli("corpus", "in", "out", "--format", format, "--shard-size", 100)[0] == 0
    rows = table(cli("measure", "out"))
    assert [(row["id"], row["S"]) for row in rows] == [("007", "2"), ("8", "1"), ("long.txt", "9")]


def test_the_output_of_parse_gives_its_trees(cli):
    assert cli("parse", "a.txt", "--format", "jsonl", "-o", "p.jsonl")[0] == 0
    assert [(row["source"], row["S"]) for row in table(cli("measure", "p.jsonl"))] == [
        ("a.txt", "2")
    ]


@pytest.mark.parametrize(
    "command",
    ["measure a.txt -o a.txt", "measure . -o link", "convert t.mrg t.mrg", "trace a.txt -o a.txt"],
)
def test_an_output_that_is_an_input_is_refused(cli, command):
    os.symlink("a.txt", "link")
    before = [Path(name).read_bytes() for name in ("a.txt", "t.mrg")]
    status, _, err = cli(*command.split())
    assert status == 1 and "an input too" in err
    assert [Path(name).read_bytes() for name in ("a.txt", "t.mrg")] == before


def test_a_replaced_file_keeps_its_permissions_and_a_read_only_one_stays(cli):
    (path := Path("out.csv")).touch(0o600)
    assert cli("measure", "t.mrg", "-o", path)[0] == 0 and path.stat().st_mode & 0o777 == 0o600
    before = path.read_bytes()
    path.chmod(0o444)
    assert "read-only" in cli("measure", "a.txt", "-o", path)[2] and path.read_bytes() == before


@pytest.mark.parametrize("source", ["top", "top/**/*.mrg"])
def test_links_are_followed_once_and_pipes_are_left_out(cli, source):
    for name in ("top", "elsewhere"):
        Path(name).mkdir()
        shutil.copy("t.mrg", name)
    for target, link in (
        ("../elsewhere", "linked"),
        (".", "loop"),
        (".", "loop2"),
        ("t.mrg", "u.mrg"),
    ):
        os.symlink(target, f"top/{link}")
    os.mkfifo("top/pipe.mrg")
    status, out, err = cli("search", "S", source, "--count")
    assert (status, out) == (0, "2\n") and "pipe.mrg: left out" in err and "the same file" in err


def under_2_gb(*args):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))

    return subprocess.run([*COMMAND, *args], capture_output=True, text=True, preexec_fn=cap)


def test_limits_hold_before_the_cost_is_paid():
    Path("big.gz").write_bytes(gzip.compress(b"word " * 4_000_000) * 200)
    assert "line 1: the line is longer than" in under_2_gb("measure", "big.gz").stderr
    Path("long.txt").write_text("a " * 9_000_000)
    assert (
        "line 1: a sentence may have" in under_2_gb("parse", "long.txt", "--input", "tokens").stderr
    )


def test_a_closed_standard_output_gets_a_message():
    done = subprocess.run(
        [*COMMAND, "search", "NP", "t.mrg"], stderr=subprocess.PIPE, preexec_fn=lambda: os.close(1)
    )
    assert (done.returncode, done.stderr) == (1, b"error: standard output is closed\n")


@pytest.mark.parametrize("content", ["[1, ", "5", "{}"])
def test_a_damaged_vocabulary_or_manifest_gets_a_message(cli, content):
    shutil.copytree(ROOT / "tests/fixtures/format-1/pipeline", "model")
    Path("model/vocab/strings.json").write_text(content.replace("{}", "[[1]]"))
    assert "not a whole spaCy pipeline" in cli("parse", "a.txt", "--model", "model")[2]
    Path("out").mkdir()
    Path("out/.manifest.json").write_text(
        content.replace("{}", '{"version": 1, "settings": 5, "input": 5}')
    )
    assert "is damaged" in cli("corpus", "a.txt", "out")[2]
