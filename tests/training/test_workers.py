"""Batches that are prepared by other processes."""

import json
import multiprocessing
import subprocess
import sys

import pytest
from support import ROOT, small_config

from spacy_delim import DelimError
from spacy_delim.training import loop

pytestmark = pytest.mark.skipif(
    "fork" not in multiprocessing.get_all_start_methods(), reason="workers need fork"
)
ENCODER = {
    "@architectures": "spacy.HashEmbedCNN.v2",
    "width": 16,
    "depth": 1,
    "embed_size": 100,
    "window_size": 1,
    "maxout_pieces": 2,
    "subword_features": False,
    "pretrained_vectors": False,
}


def test_a_model_learns_as_well_from_workers(sample_corpus, tmp_path):
    """In a new process, since forking one that has run other tests is not safe."""
    paths = ["--paths.train", sample_corpus, "--paths.dev", sample_corpus]
    steps = ["--training.max_steps", "40", "--training.optimizer.warmup_steps", "5"]
    command = ["train", ROOT / "configs/paper.cfg", "-o", tmp_path / "with", *paths, *steps]
    subprocess.run([sys.executable, "-m", "spacy_delim", *command, "--workers", "2"], check=True)
    short = {"training__max_steps": 40, "training__optimizer__warmup_steps": 5}
    loop.train(small_config(sample_corpus, **short), tmp_path / "without", print)
    ours, theirs = (
        json.loads((tmp_path / name / "model-last/meta.json").read_text())["performance"]["const_f"]
        for name in ("with", "without")
    )
    assert theirs > 0.7
    assert ours == pytest.approx(theirs, abs=0.05)


def _add_tagger(config):
    config["nlp"]["pipeline"].append("tagger")
    config["components"]["tagger"] = {"factory": "tagger"}


@pytest.mark.parametrize(
    "change, message",
    [
        (_add_tagger, "only a delimiter_parser"),
        (lambda c: c["components"]["delimiter_parser"]["model"].update(tok2vec=ENCODER), "encoder"),
        (lambda c: c["training"].update(accumulate_gradient=2), "accumulate_gradient"),
    ],
)
def test_workers_refuse_a_pipeline_that_needs_docs(sample_corpus, tmp_path, change, message):
    config = small_config(sample_corpus, training__max_steps=2)
    change(config)
    with pytest.raises(DelimError, match=f"--workers needs .*{message}"):
        loop.train(config, tmp_path, print, workers=1)


@pytest.mark.parametrize("command", ["train", "compare"])
def test_without_pytorch_a_training_command_still_loads(command):
    """It must get as far as saying what to install."""
    program = f"import sys; sys.modules['torch'] = None; import spacy_delim.cli.{command}"
    subprocess.run([sys.executable, "-c", program], check=True)
