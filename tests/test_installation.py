"""What the package needs, and what it leaves alone."""

import ast
import os
import pkgutil
import re
from importlib.metadata import metadata
from importlib.util import resolve_name

import pytest
from support import ROOT, run_python

import spacy_delim

# Each folder may import those before it.
LAYERS = """
    trees transitions evaluation query drawing english ml doc pipeline inputs corpora training
    collection app cli
""".split()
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


def imports_of(file):
    """Whole names, from anywhere in the file, each with whether it is imported on loading."""
    module, package = (
        ast.parse(file.read_text("utf-8")),
        ".".join(file.relative_to(ROOT).parts[:-1]),
    )
    for node in ast.walk(module):
        if isinstance(node, ast.Import):
            yield from ((alias.name, node in module.body) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            yield from ((f"{source}.{alias.name}", node in module.body) for alias in node.names)
        elif isinstance(node, ast.Call) and getattr(node.func, "id", "") == "import_module":
            assert re.match(r"import_module\(f.\.\{.*, __name__\)", ast.unparse(node)), file


@pytest.mark.parametrize("folder", LAYERS[:-1])
def test_imports_point_one_way(folder):
    barred = tuple(f"spacy_delim.{later}." for later in LAYERS[LAYERS.index(folder) + 1 :])
    for file in (ROOT / "spacy_delim" / folder).rglob("*.py"):
        may_learn = folder == "training" or file.parent.name == "learning"
        for name, on_loading in imports_of(file):
            assert not f"{name}.".startswith(barred), (file, name)
            needs_torch = name.startswith(("torch", "spacy_delim.ml.learning"))
            assert may_learn or not (on_loading and needs_torch), (file, name)


@pytest.mark.parametrize("command", ["train", "compare", "teach", "sample", "trim", "package"])
def test_without_pytorch_a_training_command_still_loads(command):
    """It must get as far as saying what to install."""
    run_python(f"import sys; sys.modules['torch'] = None; import spacy_delim.cli.{command}")
