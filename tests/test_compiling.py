import os
import shutil

import pytest
from support import ROOT, run_python

from spacy_delim.compiling import SOURCES

CALLER = """
from ..compiling import compiled
from .constants import VALUE

@compiled
def value():
    return VALUE
"""
SCRIPT = "from copied.transitions.caller import value; print(value())"


@pytest.fixture
def run(tmp_path):
    """Call a compiled function, in a small package of its own that has our cache."""
    (tmp_path / "copied" / "transitions").mkdir(parents=True)
    shutil.copy(ROOT / "spacy_delim" / "compiling.py", tmp_path / "copied")
    (tmp_path / "copied/transitions/caller.py").write_text(CALLER)

    def run(value, before=""):
        (tmp_path / "copied/transitions/constants.py").write_text(f"VALUE = {value}")
        home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / "user")}
        settings = os.environ | home | {"PYTHONDONTWRITEBYTECODE": "1", "NUMBA_CACHE_DIR": ""}
        return run_python(before + SCRIPT, cwd=tmp_path, env=settings)

    return run


def test_an_edit_to_another_file_is_compiled_anew_and_the_wait_is_explained(run):
    assert run(1) == "1\nspacy-delim is compiling its parser. This is done once.\n"
    assert run(1) == "1\n"
    assert run(2).startswith("2\nspacy-delim is compiling")


def test_a_warm_cache_serves_though_nothing_can_be_written(run):
    run(1)
    read_only = "import tempfile; tempfile.TemporaryFile = lambda **_: open('/', 'w'); "
    assert run(1, read_only) == "1\n"


def test_without_a_writable_folder_every_start_says_what_to_do(run, tmp_path):
    for blocked in ("copied/__pycache__", "user", "Library"):
        (tmp_path / blocked).touch()
    assert all("set NUMBA_CACHE_DIR" in run(1) for _ in range(2))


def test_the_key_covers_every_file_with_compiled_code():
    package = ROOT / "spacy_delim"
    covered = {file for pattern in SOURCES for file in package.glob(pattern)}
    marks = ("\n@compiled\n", "\n@internal\n")
    compiled = {f for f in package.rglob("*.py") if any(m in f.read_text("utf-8") for m in marks)}
    assert compiled and compiled <= covered
