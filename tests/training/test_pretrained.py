import logging

import pytest

from spacy_delim.errors import DelimError
from spacy_delim.ml.transformer import build_transformer

transformers = pytest.importorskip("transformers")


@pytest.fixture(scope="module")
def two_layers(tmp_path_factory):
    """With a head that the encoder has no use for, and without a pooler."""
    folder = tmp_path_factory.mktemp("bert")
    config = transformers.BertConfig(
        vocab_size=8, hidden_size=8, num_hidden_layers=2, num_attention_heads=2, intermediate_size=8
    )
    transformers.BertForMaskedLM(config).save_pretrained(folder)
    (folder / "vocab.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\ndogs\nrun\n.\n")
    return str(folder)


def depth_of(name, layers):
    return (
        build_transformer(name, layers=layers, frozen_layers=0).initialize().attrs["shape"]["depth"]
    )


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(("layers", "depth"), [(1, 1), (2, 2), (None, 2), (0, 2)])
def test_layers_that_are_left_out_get_no_remark(two_layers, layers, depth, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("transformers"), "propagate", True)
    verbosity = transformers.logging.get_verbosity()
    assert depth_of(two_layers, layers) == depth
    assert caplog.messages == []
    assert transformers.logging.get_verbosity() == verbosity


def test_a_layer_that_the_model_lacks_gets_a_warning(two_layers):
    with pytest.warns(UserWarning, match=r"lacks 16 of .* encoder\.layer\.2\..* start untrained"):
        assert depth_of(two_layers, 3) == 3


def test_a_negative_number_of_layers_is_refused(two_layers):
    with pytest.raises(DelimError, match="or null for all, not -1"):
        depth_of(two_layers, -1)
