from spacy_delim.app import studies
from spacy_delim.collection.parsing import TextParser


def test_a_full_study_says_so_once_and_keeps_what_it_has(monkeypatch):
    monkeypatch.setattr(studies, "MAX_WORDS", 7)
    study, table = studies.Study(), "text\n" + "Dogs bark.\n" * 5
    reports = study.add("a.csv", table.encode(), TextParser("en_fast"), "text")
    [error] = [report["error"] for report in reports if "error" in report]
    assert error.startswith("a.csv: row 4: the page holds at most 7 words")
    assert (len(study.essays), study.n_words) == (2, 6)
