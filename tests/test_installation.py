"""What the package needs, and what it leaves alone."""

import ast
import os
import pkgutil
from importlib.metadata import metadata

import pytest
from support import ROOT, run_python

import spacy_delim

# Each folder may import those before it.
LAYERS = (
    "trees transitions evaluation query drawing ml doc pipeline training collection app cli".split()
)
WITHOUT_EXTRAS = """
import sys
for name in ("torch", "transformers", "spacy_transformers", "nltk", "matplotlib", "ray"):
    sys.modules[name] = None
import importlib.metadata as metadata
load = metadata.EntryPoint.load
metadata.EntryPoint.load = lambda e: None if "spacy_transformers" in e.value else load(e)
import spacy
"""


def test_both_models_parse_without_pytorch_and_training_says_what_to_install():
    printed = run_python(
        WITHOUT_EXTRAS
        + """
for name in ("en_fast", "en_accurate"):
    nlp = spacy.blank("en")
    nlp.add_pipe("delimiter_parser", config={"model": name})
    print(nlp("Dogs run.")._.trees[0])
try:
    nlp.update([spacy.training.Example(nlp.make_doc("Dogs run."), nlp("Dogs run."))])
except ValueError as error:
    print(error)
"""
    )
    assert printed.count("(S (NP (NNS Dogs)) (VP (VBP run)) (. .))") == 2
    assert 'pip install ".[train]"' in printed


def test_int8_leaves_no_trace_of_onnx_runtimes_telemetry(tmp_path):
    settings = {k: v for k, v in os.environ.items() if not k.startswith(("ORT_", "XDG_", "CI"))}
    script = "from spacy_delim.ml.products import _session; _session()"
    run_python(script, env=settings | {"HOME": str(tmp_path)})
    assert not list(tmp_path.rglob("*onnxruntime*"))


def test_the_metadata_names_every_licence():
    about = metadata("spacy-delim")
    assert about["License-Expression"] == "MIT AND CC-BY-4.0 AND Apache-2.0"
    assert set(about.get_all("License-File")) == {"LICENSE", "LICENSE-APACHE", "NOTICE.md"}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork, to import spaCy only once")
def test_every_module_can_be_the_first_that_is_imported():
    found = pkgutil.walk_packages(spacy_delim.__path__, "spacy_delim.")
    names = [module.name for module in found if not module.name.endswith("__main__")]
    run_python(f"""
        import importlib, os, numba, spacy
        for name in {names}:
            if not (child := os.fork()):
                importlib.import_module(name)
                os._exit(0)
            assert os.waitpid(child, 0)[1] == 0, name
    """)


@pytest.mark.parametrize("name", ["doc.storage", "ml.parser", "pipeline.parser", "cli.parse"])
def test_a_module_can_be_the_one_that_imports_spacy(name):
    run_python(f"import spacy_delim.{name}, spacy; assert spacy.tokens.Doc.has_extension('trees')")


@pytest.mark.parametrize("folder", LAYERS[:-1])
def test_imports_point_one_way(folder):
    barred = set(LAYERS[LAYERS.index(folder) + 1 :])
    barred |= set() if folder == "training" else {"torch"}
    for file in (ROOT / "spacy_delim" / folder).rglob("*.py"):
        for node in ast.parse(file.read_text("utf-8")).body:
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                name = getattr(node, "module", None) or node.names[0].name
                assert name.partition(".")[0] not in barred, file
