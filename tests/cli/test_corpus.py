import errno
import json
import os
import subprocess
import time

import pytest
import spacy
from spacy.tokens import DocBin
from support import CASES, COMMAND, ROOT, contents

from spacy_delim import read_trees
from spacy_delim.collection.output import OutputFolder

SAMPLE = (ROOT / "assets" / "sample.txt").read_text().splitlines()
SMALL = ("--shard-size", "1500")


@pytest.fixture(autouse=True)
def collection(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in" / "more").mkdir(parents=True)
    lines = [
        json.dumps({"id": i, "text": text, "sentences": "mine"})
        for i, text in enumerate(SAMPLE * 10)
    ]
    lines[3:3] = ["{broken", '{"text": 5}', r'{"text": "\ud800"}', "[" * 100_000]
    (tmp_path / "in" / "a.jsonl").write_text("\n".join(lines))
    (tmp_path / "in" / "more" / "b.txt").write_text("A heading\n\nIt rains.\n")
    (tmp_path / "in" / "more" / "c.txt").write_bytes(b"%PDF-1.4")


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_fields_are_kept_and_bad_records_are_logged(cli, tmp_path):
    status, _, err = cli("corpus", "in", "out", *SMALL)
    records = [
        json.loads(x)
        for p in sorted((tmp_path / "out").glob("*.jsonl"))
        for x in p.read_text().splitlines()
    ]
    assert status == 0 and [r["id"] for r in records] == [*range(len(SAMPLE) * 10), "more/b.txt"]
    assert records[0]["sentences"] == "mine" and records[0]["_sentences"][0]["text"] == SAMPLE[0]
    log = "".join(path.read_text() for path in sorted((tmp_path / "out").glob("*.errors.log")))
    assert [line.split(":")[0] for line in log.splitlines()] == [
        *(f"a.jsonl, line {n}" for n in range(4, 8)),
        "more/c.txt",
    ]
    assert "left out: 5" in err


def test_brackets_and_docbins_hold_the_same_trees(cli, tmp_path):
    assert (
        cli("corpus", "in", "mrg", "--format", "brackets")[0]
        == cli("corpus", "in", "bin", "--format", "docbin")[0]
        == 0
    )
    docs = list(DocBin().from_disk("bin/000000.spacy").get_docs(spacy.vocab.Vocab()))
    trees = list(read_trees("mrg/*.mrg"))
    index = [json.loads(line) for line in (tmp_path / "mrg/000000.index").read_text().splitlines()]
    assert [(r["id"], trees[slice(*r["trees"])]) for r in index] == [
        (d.user_data["id"], d._.trees) for d in docs
    ]


def test_a_killed_run_resumes_to_the_same_output(cli, tmp_path):
    cli("corpus", "in", "whole", *SMALL)
    with subprocess.Popen([*COMMAND, "corpus", "in", "out", "--workers", "2", *SMALL]) as process:
        wait_for((tmp_path / "out" / "000002.jsonl").exists)
        process.kill()
    assert len(contents(tmp_path / "out")) < len(contents(tmp_path / "whole"))
    assert cli("corpus", "in", "out", *SMALL)[0] == 0
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")


def test_a_full_disk_stops_the_run_and_it_resumes(cli, tmp_path, monkeypatch):
    room = iter(range(5))

    def fsync(descriptor):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    cli("corpus", "in", "whole", "--format", "brackets", *SMALL)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        status, _, err = cli("corpus", "in", "out", "--format", "brackets", *SMALL)
    assert status == 1 and "No space left" in err
    assert cli("corpus", "in", "out", "--format", "brackets", *SMALL)[0] == 0
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")


def test_it_refuses_another_model_changed_input_and_a_folder_in_use(cli, tmp_path):
    assert cli("corpus", "in/more", "out")[0] == 0
    assert (
        "another model"
        in cli("corpus", "in/more", "out", "--model", ROOT / "tests/fixtures/format-1/bundle")[2]
    )
    (tmp_path / "in" / "more" / "b.txt").write_text("A heading\n\nIt pours.\n")
    assert "b.txt has changed" in cli("corpus", "in/more", "out")[2]
    assert (
        "other files"
        in cli("corpus", "in/more", ".")[2] + cli("corpus", "in/a.jsonl", "in/more")[2]
    )


def test_input_that_changes_during_a_run_stops_it(cli, tmp_path, monkeypatch):
    write = OutputFolder.write

    def write_and_edit(*args):
        write(*args)
        (tmp_path / "in" / "more" / "b.txt").write_text("A heading\n\nIt pours.\n")

    monkeypatch.setattr(OutputFolder, "write", write_and_edit)
    status, _, err = cli("corpus", "in", "out", *SMALL)
    assert status == 1 and "b.txt: it changed during the run" in err
    assert not any(b"pours" in data for data in contents(tmp_path / "out").values())


def test_kept_fields_keep_their_exact_values(cli, tmp_path):
    line = (CASES / "files" / "exact-fields.jsonl").read_text().strip()
    (tmp_path / "e.jsonl").write_text(f'{line}\n{{"a": [1.10, {{"b": NaN}}], "text": "Go."}}')
    assert cli("corpus", "e.jsonl", "out")[0] == 0
    first, second = (tmp_path / "out" / "000000.jsonl").read_text().splitlines()
    assert first.startswith(line[:-1]) and second.startswith('{"a": [1.10, {"b": null}]')
    assert json.loads(first, parse_constant=pytest.fail)["sentences"]
