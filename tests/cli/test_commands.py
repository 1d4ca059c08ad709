import csv
import gzip
import io
import json
import subprocess

import pytest
from support import CASES, COMMAND, DOGS, SAID

from spacy_delim import Tree

TEXT = "Opening hours\n\nThe café opens\nat nine. It is warm.\n"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.mrg").write_text(f"{DOGS}\n{SAID}\n")
    (tmp_path / "a.txt").write_text(TEXT, "utf-8")


def words(out):
    return [line and " ".join(Tree.from_string(line).words) for line in out.splitlines()]


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        gzip.compress(TEXT.encode()),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.strip().encode(),
        TEXT.encode("cp1252"),
        TEXT.encode("utf-16-le"),
    ],
    ids=["plain", "bom", "utf-16", "gzip", "crlf", "no final newline", "cp1252", "no mark"],
)
def test_parse_reads_text_as_people_save_it(cli, tmp_path, content):
    (tmp_path / "a.txt").write_bytes(content)
    assert words(cli("parse", "a.txt")[1]) == [
        "Opening hours",
        "The café opens at nine .",
        "It is warm .",
    ]


def test_lines_and_tokens_give_one_record_for_each_line(cli):
    assert words(cli("parse", "a.txt", "--input", "lines")[1]) == [
        "Opening hours",
        "",
        "The café opens",
        "at nine . It is warm .",
    ]
    assert words(cli("parse", "a.txt", "--input", "tokens")[1])[3] == "at nine. It is warm."


def test_a_long_run_of_punctuation_is_one_token(cli, tmp_path):
    (tmp_path / "a.txt").write_text("Stop " + "!" * 100_000)
    assert words(cli("parse", "a.txt")[1]) == ["Stop " + "!" * 100_000]


def test_parse_formats(cli):
    records = [
        json.loads(line) for line in cli("parse", "a.txt", "--format", "jsonl")[1].splitlines()
    ]
    assert [TEXT[r["tree"]["start_char"] : r["tree"]["end_char"]] for r in records] == [
        r["text"] for r in records
    ]
    assert [str(Tree.from_dict(r["tree"])) for r in records] == cli("parse", "a.txt")[
        1
    ].splitlines()
    assert cli("parse", "a.txt", "--root", "TOP", "--format", "pretty")[1].count("(TOP") == 3


def test_a_wrong_encoding_is_named_and_can_be_given(cli, tmp_path):
    (tmp_path / "a.txt").write_text(TEXT, "mac-roman")
    status, _, err = cli("parse", "a.txt", "--encoding", "utf-8")
    assert status == 1 and "a.txt, line 3" in err and "not valid utf-8" in err
    assert "café" in cli("parse", "a.txt", "--encoding", "mac-roman")[1]


def test_convert_goes_to_a_corpus_and_back(cli):
    assert cli("convert", "t.mrg", "t.spacy", "--sentences-per-doc", 2)[0] == 0
    assert cli("convert", "t.spacy", "-")[1] == f"{DOGS}\n{SAID}\n"


def test_a_failed_convert_leaves_the_old_output_and_skipping_counts(cli, tmp_path):
    broken = CASES / "broken-treebanks" / "missing-bracket-line-2.mrg"
    assert cli("convert", broken, "t.mrg")[0] == 1
    assert (tmp_path / "t.mrg").read_text() == f"{DOGS}\n{SAID}\n"
    assert "Malformed trees skipped: 1" in cli("convert", broken, "t.mrg", "--skip-malformed")[2]


def test_search(cli, tmp_path):
    assert cli("search", "NP < CC", "t.mrg")[1] == "t.mrg:2\t(NP (NN tea) (CC and) (NN jam))\n"
    assert cli("search", "NP < NN", "t.mrg", "--count")[1] == "2\n"
    assert cli("search", "PP", "a.txt", "--words")[1] == "a.txt:2\tat nine\n"
    (tmp_path / "raw").write_text("( (S (NP-SBJ (-NONE- *)) (VP (VB Go))))")
    assert cli("search", "NP-SBJ", "raw", "--count")[1] == "1\n"
    assert [cli("search", "@NP", "raw", "--count", *raw)[1] for raw in ([], ["--raw"])] == [
        "0\n",
        "1\n",
    ]


def test_measure_gives_a_row_for_each_sound_file(cli, tmp_path):
    (tmp_path / "=SUM(A1).txt").write_text("It rains.")
    (tmp_path / "empty.txt").write_text(" \n")
    (tmp_path / "binary.txt").write_bytes(bytes(range(32)))
    status, out, err = cli("measure", ".")
    rows = {row["file"]: row["S"] for row in csv.DictReader(io.StringIO(out))}
    assert rows == {"'=SUM(A1).txt": "1", "a.txt": "2", "t.mrg": "2"}
    assert "a.txt: words left out: 2 in headings" in err
    assert status == 1 and "empty.txt: the file is empty" in err and "binary.txt: it is" in err


def test_measure_by_sentence_and_by_phrase(cli):
    rows = csv.DictReader(io.StringIO(cli("measure", "t.mrg", "--per-sentence")[1]))
    assert [(row["sentence"], row["MLC"]) for row in rows] == [("1", "4"), ("2", "5.5")]
    assert cli("measure", "t.mrg", "--list", "CP")[1].splitlines()[1] == "t.mrg,2,NP,tea and jam"


def test_draw(cli, tmp_path):
    assert cli("draw", "t.mrg", "-o", "t.html", "--pattern", "CC")[0] == 0
    page = (tmp_path / "t.html").read_text()
    assert page.count("<svg") == 1 and page.count('class="match"') == 2
    assert cli("draw", "t.mrg", "-o", "t.svg", "--tree", 1)[0] == 0
    assert ">parks<" in (tmp_path / "t.svg").read_text()


def test_trace(cli, tmp_path):
    lines = cli("trace", "t.mrg")[1].splitlines()
    assert lines[6].split() == ["6", "d-Shift", "D", "NP(…)", "D", "in"]
    (tmp_path / "t.mrg").write_text("(NP (NN </script><b>&))")
    assert cli("trace", "t.mrg", "--system", "arity", "-o", "t.html")[0] == 0
    page = (tmp_path / "t.html").read_text()
    assert page.count("<template") == 4 and page.count("</script>") == 1 and "<b>" not in page


def test_analyze(cli):
    report = json.loads(cli("analyze", "t.mrg", "t.mrg", "--json")[1])
    assert report["by_arity"]["2"]["f1"] == 100 and len(report["actions"]) == 6
    assert "| premature Reduce |" in cli("analyze", "t.mrg", "t.mrg")[1]


@pytest.mark.parametrize(
    "command, message",
    [
        ("parse nothing.txt", "nothing.txt: no such file"),
        ("parse a.txt --model nothing", "en_fast"),
        ("parse a.txt --model .", "not a whole spaCy pipeline"),
        ("parse a.txt --encoding nothing", "unknown encoding"),
        ("parse a.txt --beam-width 99999", "from 1 to"),
        ("convert t.mrg t.xyz", "must end in"),
        ("convert a.txt a.mrg", "no trees found"),
        ("convert t.mrg a.txt/t.mrg", "a.txt"),
        ("search NP< t.mrg", "column 4"),
        ("search NP t.mrg --head-rules nothing", "no head rules"),
        ("draw t.mrg -o t.svg", "--tree"),
        ("trace t.mrg --system nothing", "in-order"),
        ("train nothing.cfg -o out", "nothing.cfg"),
        ("train a.txt -o out", "a.txt"),
        ("evaluate en_fast a.txt", "no trees found"),
        ("prepare masc nothing out", "no such folder"),
    ],
)
def test_a_mistake_gets_a_message_and_a_failing_status(cli, command, message):
    status, out, err = cli(*command.split())
    assert (status, out) == (1, "") and message in err


def test_standard_input_and_a_closed_pipe():
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "search", "__", "-"], **pipes) as process:
        process.stdin.write(f"{SAID}\n".encode() * 300)
        process.stdin.close()
        assert process.stdout.readline().startswith(b"<stdin>:1\t(ROOT")
        process.stdout.close()
        assert process.stderr.read() == b""
