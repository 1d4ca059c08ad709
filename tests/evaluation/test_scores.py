import json

import numpy
import pytest
from hypothesis import given
from support import CASES, DOGS, ROOT, trees

from spacy_delim import InputError, Tree, get_system
from spacy_delim.evaluation import analyses, statistics
from spacy_delim.evaluation.evalb import _count_crossing
from spacy_delim.evaluation.params import COLLINS, read_params

tree = Tree.from_string


def assert_equals_evalb(cli, stem):
    status, out, err = cli("score", f"{stem}.gold", f"{stem}.predicted")
    assert (status, err + out) == (0, stem.with_suffix(".expected").read_text())


def test_corner_cases_equal_evalb(cli):
    assert_equals_evalb(cli, CASES / "evalb" / "corners")


def test_masc_equals_evalb(cli, treebanks):
    stem = treebanks.parent / "cases" / "evalb" / "masc"
    if not stem.parent.is_dir():
        pytest.skip("needs EVALB's figures for MASC beside the treebanks")
    assert_equals_evalb(cli, stem)


def test_json_has_percentages_and_lists_what_was_left_out(cli):
    figures = json.loads(
        cli("score", *(CASES / "evalb" / f"corners.{x}" for x in ("gold", "predicted")), "--json")[
            1
        ]
    )
    assert [round(figures[key], 2) for key in ("precision", "recall", "f1")] == [
        81.82,
        85.71,
        83.72,
    ]
    assert [fault["sentence"] for fault in figures["left_out"]] == [6, 7, 8]


def test_a_parameter_file_changes_the_score(cli, tmp_path):
    (tmp_path / "gold").write_text("(S (NP (NN a)) (VP (VB b)))\n")
    (tmp_path / "found").write_text("(S (NX (NN a)) (VP (VB b)))\n")
    for text, f1 in [
        ("LABELED 1", 66.67),
        ("EQ_LABEL NP NX", 100),
        ("DELETE_LABEL NX", 80),
        ("LABELED 0", 100),
    ]:
        (tmp_path / "p.prm").write_text(text)
        out = cli(
            "score", tmp_path / "gold", tmp_path / "found", "--json", "--params", tmp_path / "p.prm"
        )[1]
        assert round(json.loads(out)["f1"], 2) == f1


def test_a_failed_parse_is_skipped_and_a_missing_one_is_an_error(cli, tmp_path):
    (tmp_path / "gold").write_text(f"{DOGS}\n{DOGS}\n")
    (tmp_path / "found").write_text(f"(())\n{DOGS}\n")
    assert (
        json.loads(cli("score", tmp_path / "gold", tmp_path / "found", "--json")[1])[
            "skipped_sentences"
        ]
        == 1
    )
    (tmp_path / "found").write_text(f"{DOGS}\n")
    status, out, err = cli("score", tmp_path / "gold", tmp_path / "found")
    assert (status, out) == (1, "") and "has 2 trees" in err


def test_parameter_files(tmp_path):
    assert read_params(str(ROOT / "configs" / "collins.prm")) == COLLINS
    (tmp_path / "p.prm").write_text("LABELED 1\nEQ_LABEL NP\n")
    with pytest.raises(InputError, match="line 2"):
        read_params(str(tmp_path / "p.prm"))


@given(trees(), trees())
def test_the_quick_crossing_count_equals_the_definition(a, b):
    gold, found = a.brackets(), b.brackets()
    expected = sum(any(a < c < b < d or c < a < d < b for _, c, d in gold) for _, a, b in found)
    assert _count_crossing(gold, found, max(len(a.words), len(b.words))) == expected


@pytest.mark.parametrize(
    "gold, predicted, error",
    [
        ("(S (X a) (NP (X b) (X c)))", "(S (X a) (X b) (X c))", "missing d-Shift"),
        ("(S (X a) (X b) (X c))", "(S (X a) (NP (X b) (X c)))", "spurious d-Shift"),
        ("(S (X a) (NP (NP (X b)) (X c)))", "(S (X a) (NP (X b)) (X c))", "premature Reduce"),
        ("(S (X a) (S (VP (X b))))", "(S (X a) (VP (X b)))", "premature Reduce"),
        ("(S (X a) (NP (X b)) (X c))", "(S (X a) (NP (NP (X b)) (X c)))", "spurious d-Reduce"),
        ("(S (X a) (NP (X b)) (X c))", "(S (X a) (NP (X b) (X c)))", None),
        ("(S (X a) (NP (X b)))", "(VP (X a) (PP (X b)))", None),
    ],
)
def test_delimiter_errors(gold, predicted, error):
    assert +analyses.delimiter_errors(tree(gold), tree(predicted)) == ({error: 1} if error else {})


def test_the_prose_rule_loses_the_delimiter_before_run():
    assert analyses.prose_rule_losses([tree(DOGS), tree("(NP (DT a) (NN dog))")]) == {
        "delimiters": 5, "lost_delimiters": 1, "sentences": 2, "lost_sentences": 1,
    }  # fmt: skip


def test_inventories_and_derivation_lengths():
    found = [
        list(analyses.describe_system(get_system(name), [tree(DOGS)]).values())
        for name in ("delimiter", "arity")
    ]
    assert found == [[12, 9, 3 * 4 + 2 * 6 + 1], [10, 7, 2 * 4 + 6 + 1]]


def test_punctuation_counts_as_a_child():
    gold = tree("(S (NP (NN a)) (VP (VB b)) (. .))")
    report = analyses.compare_trees([(gold, tree("(S (NP (NN a)) (VP (VB b) (. .)))"))], COLLINS)
    assert report["arity_confusion"]["3"]["2"] == report["arity_confusion"]["1"]["2"] == 1
    assert [(row["gold"], row["predicted"]) for row in report["by_arity"].values()] == [
        (2, 1),
        (0, 2),
        (1, 0),
        (0, 0),
    ]


def test_the_bootstrap_tells_a_real_difference_from_none():
    better = numpy.tile([[9.0, 10, 10], [7, 10, 10]], (1, 50, 1))
    difference, low, high = statistics.paired_bootstrap(better, better - [1, 0, 0])
    assert [difference, low, high] == pytest.approx([10, 10, 10])
    _, low, high = statistics.paired_bootstrap(better, better[:, ::-1])
    assert low < 0 < high


def test_calibration_error():
    right = numpy.array([1.0, 1, 1, 0])
    assert statistics.calibration_error(numpy.full(4, 0.75), right) == 0
    assert statistics.calibration_error(numpy.full(4, 0.95), right) == pytest.approx(0.2)
