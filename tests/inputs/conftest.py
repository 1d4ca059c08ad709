import csv
import io
import json
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def cases():
    return Path(__file__).with_name("cases")


@pytest.fixture
def measured(cli):
    """The rows of `measure`, without the columns that say where they came from."""

    def run(*args, status=0):
        code, out, err = cli("measure", *args)
        assert code == status, err
        rows = csv.DictReader(io.StringIO(out))
        return [{k: v for k, v in r.items() if k not in ("file", "row", "source")} for r in rows]

    return run


@pytest.fixture
def parsed(cli):
    def run(*args):
        status, out, err = cli("parse", *args, "--format", "jsonl")
        assert status == 0, err
        return [json.loads(line) for line in out.splitlines()]

    return run
