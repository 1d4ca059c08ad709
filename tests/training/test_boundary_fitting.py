import numpy
import pytest
import torch

from spacy_delim.ml.boundaries import bundled_weights, convolve


def test_training_runs_the_same_network_and_gets_its_gradient():
    weights = {name: own.astype(float) for name, own in bundled_weights("en_sentences").items()}
    mask = numpy.array([0, 0, 1, 1, 1, 0, 1, 1, 1, 0], float)[:, None]
    x = numpy.random.default_rng(0).normal(size=(len(mask), len(weights["output"]))) * mask
    tensors = {name: torch.tensor(own) for name, own in weights.items()}

    def logits(x, bias):
        return convolve(tensors | {"bias1": bias}, x, torch.tensor(mask))

    inputs = torch.tensor(x, requires_grad=True), tensors["bias1"].requires_grad_()
    assert logits(*inputs).tolist() == pytest.approx(convolve(weights, x, mask).tolist())
    assert torch.autograd.gradcheck(logits, inputs)
