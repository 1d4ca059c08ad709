"""Training is safe to leave for hours."""

import json
import os
import re
import signal

import numpy
import pytest
import spacy
import torch
from spacy.tokens import DocBin
from spacy.training.initialize import init_nlp
from support import ROOT, small_config
from thinc.api import Model

from spacy_delim import DelimError
from spacy_delim.pipeline.loading import load, parser_of
from spacy_delim.training import checkpoints, loop, progress
from spacy_delim_plugin import make_optimizer

ENCODER = "components__delimiter_parser__model__tok2vec__"
SHORT = {
    "training__max_steps": 14,
    "training__eval_frequency": 7,
    "training__optimizer__warmup_steps": 2,
    "training__batcher__size": 150,  # several batches an epoch, and several epochs
    f"{ENCODER}width": 32,
    f"{ENCODER}hidden": 16,
    f"{ENCODER}rows": 512,
}
GROWING = {"@schedules": "compounding.v1", "start": 100, "stop": 300, "compound": 1.1}
ACTIONS = {}


@spacy.registry.callbacks("test.act_at_step")
def make_callback():
    return lambda nlp, info: ACTIONS.pop(info["step"] + 1, lambda nlp: None)(nlp)


def config_of(corpus, **more):
    config = small_config(corpus, **SHORT | more)
    config["training"]["before_update"] = {"@callbacks": "test.act_at_step"}
    config["corpora"]["train"]["augmenter"] = {"@augmenters": "spacy-delim.english_text.v2"}
    return config


def weights_of(folder):
    return spacy.load(folder / "model-last").get_pipe("delimiter_parser")._network.digest()


@pytest.mark.parametrize(
    "settings",
    [
        {"components__delimiter_parser__explore": 0.5, "training__optimizer__use_averages": True},
        {"training__max_epochs": 0, "training__optimizer__muon": False},
        {"training__batcher__size": GROWING},
    ],
    ids=["streamed", "held", "scheduled batch sizes"],
)
def test_a_resumed_run_ends_with_the_weights_and_optimizer_of_an_unbroken_one(
    sample_corpus, tmp_path, monkeypatch, settings
):
    monkeypatch.setattr(checkpoints, "remove", lambda output: None)
    config, broken, messages = config_of(sample_corpus, **settings), tmp_path / "broken", []
    loop.train(config, tmp_path / "whole", print)
    for step in (3, 9):
        ACTIONS[step] = lambda nlp: os.kill(os.getpid(), signal.SIGTERM)
        with pytest.raises(KeyboardInterrupt):
            loop.train(config, broken, messages.append)
    with pytest.raises(DelimError, match="another config"):
        loop.train(config_of(sample_corpus, training__dropout=0.3, **settings), broken, print)
    loop.train(config, broken, messages.append)
    assert "Resuming after step 3" in messages and "Resuming after step 9" in messages
    assert sum(message.startswith("Passing over") for message in messages) == 2
    assert weights_of(broken) == weights_of(tmp_path / "whole")
    ours, theirs = (
        dict(numpy.load(folder / "checkpoint" / "optimizer.npz"))
        for folder in (broken, tmp_path / "whole")
    )
    assert any(array.any() for key, array in ours.items() if key.startswith("mom2"))
    numpy.testing.assert_equal(ours, theirs)
    assert json.loads((broken / "checkpoint" / "state.json").read_text())["epoch"] > 1


@pytest.mark.parametrize(
    "key, value, message",
    [
        ("paths__dev", "nothing.spacy", "nothing.spacy: no such file"),
        ("paths__dev", "empty.spacy", "dev corpus, corpora.dev, holds no examples"),
        ("paths__dev", None, "corpora.dev has no path"),
        ("paths__params", "nothing.prm", "nothing.prm"),
        ("training__max_epochs", 3, "max_steps"),
        ("training__optimizer__learn_rate", GROWING, "optimizer.learn_rate must be a number"),
        ("training__optimizer__weight_decay", GROWING, "optimizer.weight_decay must be a number"),
    ],
)
def test_a_fault_is_found_before_the_first_step(
    sample_corpus, tmp_path, monkeypatch, key, value, message
):
    monkeypatch.chdir(tmp_path)
    DocBin().to_disk("empty.spacy")
    monkeypatch.setattr(loop, "_step", lambda *args: pytest.fail("it took a step"))
    with pytest.raises(DelimError, match=message):
        loop.train(config_of(sample_corpus, **{key: value}), tmp_path, print)


def test_spacy_train_refuses_a_schedule_in_our_optimizer_too(sample_corpus):
    config = config_of(sample_corpus, training__optimizer__learn_rate=GROWING)
    with pytest.raises(DelimError, match=r"optimizer\.learn_rate must be a number"):
        init_nlp(config)


def test_thincs_adam_follows_a_schedule(sample_corpus, tmp_path, monkeypatch):
    config, rates, step = config_of(sample_corpus, training__max_steps=3), [], loop._step
    rising = {"@schedules": "compounding.v1", "start": 0.001, "stop": 1.0, "compound": 2.0}
    config["training"]["optimizer"] = {"@optimizers": "Adam.v1", "learn_rate": rising}

    def watched(nlp, batch, settings, position):
        rates.append(settings["optimizer"].learn_rate)
        return step(nlp, batch, settings, position)

    monkeypatch.setattr(loop, "_step", watched)
    loop.train(config, tmp_path, print)
    assert rates == pytest.approx([0.001, 0.002, 0.004])


def test_unused_settings_progress_and_an_earlier_model_are_reported(
    sample_corpus, tmp_path, monkeypatch
):
    loop.train(config_of(sample_corpus, training__max_steps=2), tmp_path, print)
    first, messages = (tmp_path / "model-last/delimiter_parser/model").read_bytes(), []
    monkeypatch.setattr(progress, "_FIRST_PAUSE", 0)
    unused = {"training__patience": 5, "corpora__train__shares": {"smaple": 2}}
    loop.train(config_of(sample_corpus, **unused), tmp_path, messages.append)
    said = "\n".join(messages)
    assert "patience has no effect" in said and "no smaple.spacy" in said
    assert re.search(r"step 2/14  loss [\d.]+  \d+ words/s  \d:\d\d:\d\d left", said)
    assert "model-earlier-1" in said
    assert (tmp_path / "model-earlier-1/delimiter_parser/model").read_bytes() == first


def test_a_nan_stops_the_run_and_leaves_the_last_good_checkpoint(sample_corpus, tmp_path):
    ACTIONS[9] = lambda nlp: nlp.pipeline[0][1].model.get_param("tag_bias").fill(numpy.nan)
    with pytest.raises(DelimError, match="step 9, training has diverged.*nan.*from step 7"):
        loop.train(config_of(sample_corpus), tmp_path, print)
    saved = spacy.load(tmp_path / "checkpoint" / "pipeline").pipeline[0][1].model
    assert numpy.isfinite(saved.get_param("tag_bias")).all()


def step(layer, name, gradient, **options):
    """How the optimizer moves a matrix of zeros, and the optimizer."""
    sgd = make_optimizer(0.1, 10**6, warmup_steps=0, transformer_scale=0.5, **options)
    weights = numpy.zeros(gradient.shape, "float32")
    return sgd((layer.id, name), weights, gradient.astype("float32"))[0], sgd


def test_gradients_are_clipped_and_an_infinite_one_is_refused():
    layer = Model("plain", None, params={"W": None})
    _, sgd = step(layer, "W", numpy.full((2, 2), 50.0), grad_clip=2.0)
    assert sgd.mom1[layer.id, "W"] == pytest.approx(numpy.full((2, 2), 1 - sgd.b1))
    with pytest.raises(DelimError, match="gradient of 'W'"):
        step(layer, "W", numpy.full((2, 2), numpy.inf))


@pytest.mark.parametrize("name", ["en_fast", "en_accurate"])
def test_the_optimizer_knows_every_weight_of_our_layers(name):
    gradient = numpy.array([[0.1, 0.2], [0.3, 0.1]])
    for layer in parser_of(load(name, dependencies=False))._network.core.walk():
        is_pretrained = layer.name == "packed_bert"
        for param in layer.param_names:
            changes = step(layer, param, gradient)[0]
            if param in layer.attrs["dense_matrices"] and not is_pretrained:  # by Muon
                assert abs(changes).max() < 0.05, param
            else:
                assert changes == pytest.approx(-0.05 if is_pretrained else -0.1, abs=1e-4), param


def test_others_weights_get_adam_and_a_transformers_get_its_rate():
    gradient, owner = numpy.array([[0.1, 0.2], [0.3, 0.1]]), Model("stranger", None)
    rates = {"W": 0.1, "input": 0.1, "0.weight": 0.1, "encoder.layer.0.output.dense.weight": 0.05}
    for name, rate in rates.items():
        assert step(owner, name, gradient)[0] == pytest.approx(-rate, abs=1e-4)


def test_weights_change_where_thinc_would_hand_pytorch_a_copy(monkeypatch):
    """As it does on Apple's MPS."""
    monkeypatch.setattr("thinc.util.xp2torch", lambda array: torch.tensor(array))
    monkeypatch.setattr("thinc.api.xp2torch", lambda array: torch.tensor(array))
    assert step(Model("plain", None, params={"W": None}), "W", numpy.ones((2, 2)))[0].all()


def test_the_command_does_not_repeat_a_finished_run(cli, sample_corpus, tmp_path):
    paths = ["--paths.train", sample_corpus, "--paths.dev", sample_corpus]
    command = ["train", ROOT / "configs/paper.cfg", "-o", tmp_path, *paths, "--training.max_steps"]
    said = [cli(*command, n_steps)[2] for n_steps in (1, 1, 2)]
    assert ["Saved" in messages for messages in said] == [True, False, True]
    assert "remove it to train anew" in said[1]
