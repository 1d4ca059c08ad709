import threading

import pytest

from spacy_delim.app import sentences, tables, uploads
from spacy_delim.app.asking import Asked
from spacy_delim.app.models import Models
from spacy_delim.app.status import status
from spacy_delim.app.studies import StaleError, Study
from spacy_delim.app.uploads import Upload


@pytest.fixture(scope="module")
def models():
    return Models("en_fast", None)


@pytest.fixture
def study(models):
    return Study(models)


def read(study, *files):
    for name, text in files:
        study.add(Upload(name, text.encode()))
    if reader := study._reader:
        reader.join()
    return status(study)


def table(study, **asked):
    return tables.table(Asked(study, {"revision": study.revision, **asked}))


def test_a_full_study_says_so_once_and_keeps_what_it_has(study, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_WORDS", 7)
    told = read(study, ("a.csv", "text\n" + "Dogs bark.\n" * 5))
    [note] = told["files"][0]["notes"]
    assert note["text"].startswith("a.csv: row 4: the page holds at most 7 words")
    assert (told["essays"], told["words"]) == (2, 6)
    monkeypatch.undo()
    assert read(study, ("a.csv", "text\n" + "Dogs bark.\n" * 5))["essays"] == 5


def test_a_file_is_known_by_its_content_and_the_end_of_its_path(study):
    files = [("1.txt", "It rains."), ("B1/1.txt", "It rains."), ("2.txt", "Go."), ("2.txt", "Sit.")]
    told = read(study, *files, ("copy.txt", "Go."))
    assert [own["name"] for own in told["files"]] == ["B1/1.txt", "2.txt", "2.txt (2)", "copy.txt"]
    assert "copy of 2.txt" in told["files"][-1]["notes"][0]["text"]


def test_a_cancelled_file_counts_for_nothing_and_then_once(study):
    essays = "a.csv", "text\n" + "Dogs bark.\n" * 3
    with study.models.turn():
        study.add(Upload(essays[0], essays[1].encode()))
        study.set_waiting(False)
    assert read(study)["essays"] == 0
    assert read(study, essays, essays)["essays"] == 3


def test_nothing_is_answered_or_corrected_for_a_state_that_has_passed(study):
    read(study, ("a.txt", "Dogs bark."))
    revision = study.revision
    [origin] = table(study, kind="matches", query="VP")["origins"]
    asked = {"sentence": origin["sentence"], "model": "en_fast", "seen": 0, "action": "accept"}
    sentences.correct(Asked(study, asked))
    with pytest.raises(StaleError):
        sentences.correct(Asked(study, asked))
    with pytest.raises(StaleError):
        tables.table_file(Asked(study, {"revision": revision, "kind": "rules", "format": "csv"}))


def test_an_abandoned_table_is_not_finished_and_spoils_no_later_one(study):
    read(study, ("a.txt", "Dogs bark."))
    (abandoned := threading.Event()).set()
    with pytest.raises(StaleError):
        tables.table(Asked(study, {"revision": study.revision, "kind": "measures"}, abandoned))
    assert table(study, kind="measures")["rows"][0][:3] == ["a.txt", 2, 1]


def test_an_essay_with_other_labels_is_named_and_costs_no_other(study):
    read(study, ("a.txt", "Dogs bark."), ("b.mrg", "(IP (NPR Jón) (VBDI svaf))"))
    found = table(study, kind="measures")
    assert found["total"] == 1 and found["notes"][0].startswith("Left out: b.mrg")


@pytest.mark.parametrize(
    "query, mark",
    [("NP-SBJ", ("NP", 0, 1)), ("NP < -NONE-", ("NP", 3, 3)), ("VP < VBN", ("VP", 2, 3))],
)
def test_a_match_in_a_treebank_as_written_is_placed_in_the_tree_as_drawn(study, query, mark):
    tree = "(S (CODE x) (NP-SBJ-1 (PRP It)) (VP (VBD was) (VP (VBN seen) (NP (-NONE- *-1)))))"
    read(study, ("a.mrg", tree))
    [origin] = table(study, kind="matches", query=query)["origins"]
    assert tuple(origin["mark"].values()) == mark
