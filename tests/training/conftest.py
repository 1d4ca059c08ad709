import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT


@pytest.fixture
def project(tmp_path):
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    (tmp_path / "assets").mkdir()
    for path in [
        ROOT / "project.yml",
        *(ROOT / "assets").glob("sample*"),
        ROOT / "assets/prompts.txt",
    ]:
        shutil.copy(path, tmp_path / path.relative_to(ROOT))

    def run(*args):
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        command = [sys.executable, "-m", "spacy", "project", "run", args[0], tmp_path, *args[1:]]
        subprocess.run(command, check=True, env=os.environ | {"PATH": path})

    return run
