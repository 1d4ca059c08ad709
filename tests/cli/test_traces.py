import csv
import io
import json
from pathlib import Path

import pytest
from support import ROOT

PASSIVE = r"VP < VBN < (NP < (-NONE- < /^\*(-\d+)?$/))"
SOLD = "(S (NP-SBJ-1 (PRP It)) (VP (VBD was) (VP (VBN sold) (NP (-NONE- *-1)))) (. .))"
MOVED = "(SBARQ (WHNP-1 (WP What)) (SQ (VBD fell) (NP-SBJ (-NONE- *T*-1))))"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text("It was sold.")
    Path("t.mrg").write_text(f"( {SOLD} )\n( (IP (N-D húsi) (CODE x)) )\n")


@pytest.mark.parametrize("output", ["o.mrg", "o.jsonl", "o.spacy"])
def test_parse_writes_traces_when_asked(cli, output):
    assert "NONE" not in cli("parse", "a.txt", "--functions", "--format", "jsonl")[1]
    cli("parse", "a.txt", "--traces", "-o", output)
    assert cli("search", "S", output, "--traces")[1].endswith(f"\t{SOLD}\n")


@pytest.mark.parametrize("file", ["a.txt", "t.mrg"])
def test_a_pattern_sees_what_it_names(cli, file):
    assert cli("search", PASSIVE, file, "--words")[1] == f"{file}:1\tsold\n"
    assert cli("search", "/^NP-SBJ/", file, "--count")[1] == "1\n"
    assert cli("search", "NP", file, "--count")[1] == "1\n"
    [row] = csv.DictReader(io.StringIO(cli("search", "NP < -NONE-", file, "--format", "csv")[1]))
    assert [row[key] for key in ("left", "match", "right")] == ["It was sold", "*-1", "."]
    [row] = csv.DictReader(io.StringIO(cli("search", PASSIVE, file, "--per-essay")[1]))
    assert (row["matches"], row["words"]) == ("1", "3" if file == "a.txt" else "4")


def test_with_function_tags_a_treebank_is_searched_as_it_is_written(cli):
    assert cli("search", "N-D $ CODE", "t.mrg", "--functions", "--count")[1] == "1\n"
    assert cli("search", "NP-SBJ", "t.mrg", "--functions", "--count")[1] == "0\n"  # it is NP-SBJ-1


def test_masc_gives_what_tregex_gives(cli, treebanks):
    [path] = treebanks.glob("masc/**/Lessig-court-transcript.mrg")
    assert cli("search", "/^NP-SBJ/ < (SBAR < /^WH/)", path, "--count")[1] == "22\n"
    count = cli("search", PASSIVE, path, "--count")[1]
    assert count == cli("search", PASSIVE, path, "--count", "--raw")[1] and int(count) > 70


def test_score_adds_johnsons_figures_where_both_sides_have_traces(cli):
    Path("g.mrg").write_text(f"{SOLD}\n{MOVED}")
    Path("p.mrg").write_text(f"{SOLD}\n{MOVED.replace('*T*-1', '*T*')}")
    found = json.loads(cli("score", "g.mrg", "p.mrg", "--json")[1])
    assert (found["empty_elements"]["f1"], found["with_antecedents"]["f1"]) == (100, 50)
    cli("convert", "p.mrg", "bare.mrg")
    assert "antecedents" in cli("score", "g.mrg", "p.mrg")[1]
    assert "antecedents" not in cli("score", "g.mrg", "bare.mrg")[1]


def test_rewrite_converts_a_treebank_as_it_stands(cli):
    Path("first").write_text("% no markup\nCODE=c\n\ndelete c\n")
    Path("second").write_text("/^NP-SBJ/=n\n\nrelabel n /SBJ/TPC/\n")
    status, out, _ = cli("rewrite", "first", "t.mrg", "--then", "second")
    assert (status, out) == (0, f"{SOLD.replace('SBJ', 'TPC')}\n(IP (N-D húsi))\n")
    assert "(NP-TPC (PRP It))" in cli("rewrite", "second", "a.txt")[1]


def test_a_rule_that_never_ends_names_its_tree_and_writes_nothing(cli):
    Path("loop").write_text("N-D=n\n\ninsert (X x) $+ n\n")
    status, _, message = cli("rewrite", "loop", "t.mrg", "-o", "out.mrg")
    assert status == 1 and "t.mrg: tree 2" in message and "never ends" in message
    assert not Path("out.mrg").exists()


@pytest.mark.parametrize("option", ["--traces", "--raw"])
def test_pictures_have_subscripts_and_arrows(cli, option):
    Path("m.mrg").write_text(MOVED)
    for name in ("m.svg", "m.tex", "m.pdf"):
        assert cli("draw", "m.mrg", "-o", name, option)[0] == 0
    svg, tex = Path("m.svg").read_text(), Path("m.tex").read_text()
    assert svg.count(">1</tspan>") == 2 and svg.count("<path") == 2 and "-NONE-" not in svg
    assert tex.count("\\textsubscript{1}") == 2 and "\\draw[->] (w2.south)" in tex


def test_a_bundle_learns_a_treebanks_own_elements_and_keeps_its_trees(cli):
    import spacy_delim

    silent = "(S (NP-SBJ (-NONE- *you*)) (VP (VB {}) (NP (PRP it))) (. .))"
    Path("own.mrg").write_text("\n".join([*map(silent.format, ("Take", "Eat", "Sell")), SOLD]))
    cli("convert", "own.mrg", "own.spacy")
    assert cli("traces", "en_fast", "own.spacy", "traced")[0] == 0
    [tree] = spacy_delim.load("traced")("Buy it.")._.trees
    assert tree.to_string(traces=True) == silent.format("Buy").replace("(S ", "(S-IMP ")
    assert "with antecedents" in cli("evaluate", "traced", "own.spacy")[1]
    cli("convert", ROOT / "assets/sample-dev.mrg", "bare.spacy")
    assert "marks no empty element" in cli("traces", "en_fast", "bare.spacy", "none")[2]
