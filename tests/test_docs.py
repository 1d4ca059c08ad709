"""Run the `python` and `sh` examples of each page, and compare any `output` block after one.

A `shell` block installs something or trains for long, and is not run.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(
    r"^```(python|sh)\n(.*?)^```\n(?:\n```output\n(.*?)^```\n)?", re.DOTALL | re.MULTILINE
)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if EXAMPLE.search(p.read_text("utf-8"))], ids=lambda page: page.name
)
def test_examples(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    (tmp_path / "assets").mkdir()
    for sample in (ROOT / "assets").glob("sample*"):
        shutil.copy(sample, tmp_path / "assets")
    if page.name == "languages.md":
        shutil.copytree(ROOT / "models", tmp_path / "models")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    names = {}
    for language, code, expected in EXAMPLE.findall(page.read_text("utf-8")):
        if language == "python":
            exec(code, names)
            printed = capsys.readouterr().out
        else:
            printed = subprocess.check_output(
                ["bash", "-e", "-o", "pipefail", "-c", code], encoding="utf-8"
            )
        assert not expected or printed.strip() == expected.strip()


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")
    ):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub("[.,]", "", heading).lower().replace(" ", "-") for heading in headings
            ]
