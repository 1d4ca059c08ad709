"""What `corpus` has written must open in every later release. Never change these fixtures."""

import csv
import io
import shutil

import pytest
from support import ROOT

FIXTURES = ROOT / "tests" / "fixtures"


@pytest.mark.parametrize("format", ["jsonl", "brackets", "docbin"])
@pytest.mark.parametrize("version, adverbial", [(1, ""), (2, "1"), (3, "1")])
def test_each_version_gives_its_essays(cli, version, adverbial, format):
    status, out, _ = cli("measure", FIXTURES / f"corpus-{version}" / format, "--fine")
    note, post = csv.DictReader(io.StringIO(out))
    assert status == 0 and (note["id"], note["W"]) == ("note.txt", "2")
    assert [post[key] for key in ("id", "level", "S", "C")] == ["7", "B1", "2", "3"]
    assert post["adverbial_clauses"] == adverbial


def test_a_later_version_says_to_upgrade(cli, tmp_path):
    manifest = shutil.copytree(FIXTURES / "corpus-2/jsonl", tmp_path / "out") / ".manifest.json"
    manifest.write_text(manifest.read_text().replace('"version": 2', '"version": 99'))
    assert "upgrade" in cli("measure", tmp_path / "out")[2]
