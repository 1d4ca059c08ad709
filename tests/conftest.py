import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from support import ROOT

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def treebanks():
    folder = Path(os.environ.get("SPACY_DELIM_TREEBANKS", ROOT.parent / "shared" / "treebanks"))
    if not folder.is_dir():
        if os.environ.get("SPACY_DELIM_TREEBANKS"):
            pytest.fail(f"{folder} is missing")
        pytest.skip("needs the treebanks: set SPACY_DELIM_TREEBANKS to their folder")
    return folder


@pytest.fixture(scope="session")
def nlp():
    from spacy_delim.pipeline.loading import load

    return load("en_fast", dependencies=False)


@pytest.fixture(scope="session", params=["en_fast", "en_accurate"])
def either_nlp(request, nlp):
    from spacy_delim.pipeline.loading import load

    if request.param == "en_fast":
        return nlp
    return load(request.param, dependencies=False)


@pytest.fixture(scope="session")
def sample_corpus(tmp_path_factory):
    from spacy_delim import read_trees
    from spacy_delim.corpora.stored import write_corpus

    path = tmp_path_factory.mktemp("corpus") / "sample.spacy"
    write_corpus(read_trees(ROOT / "assets" / "sample-train.mrg"), path)
    return path


@pytest.fixture
def cli(capsys):
    """Run a command in this process, and return its status, output and messages."""
    from spacy_delim.cli import main

    def run(*args):
        capsys.readouterr()
        status = main([str(arg) for arg in args])
        return (status, *capsys.readouterr())

    return run
