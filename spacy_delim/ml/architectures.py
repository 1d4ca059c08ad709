"""Registered architectures. spaCy imports this for every pipeline, so the layers load on use."""

from importlib.util import find_spec

from spacy.util import registry
from thinc.api import Model

from ..errors import DelimError


@registry.architectures("spacy-delim.Parser.v1")
def parser(tok2vec: Model, hidden_width: int = 192) -> Model:
    """A tagger and a move scorer over any `tok2vec` layer, with fresh weights."""
    from .parser_model import build_parser_model

    return build_parser_model(tok2vec, hidden_width)


@registry.architectures("spacy-delim.WordBiLSTM.v1")
def word_bilstm(
    width: int = 192,
    hidden: int = 128,
    depth: int = 3,
    rows: int = 16384,
    pieces: str | None = None,
    piece_width: int = 256,
    context: Model | None = None,
) -> Model:
    """A `tok2vec` layer: spelling features, pretrained `pieces` and `context`, under BiLSTMs."""
    from .encoder import build_encoder

    return build_encoder(width, hidden, depth, rows, pieces, piece_width, context)


@registry.architectures("spacy-delim.PackedBert.v1")
def packed_bert(name: str, layers: int | None = None, frozen_layers: int = 0) -> Model:
    """A `tok2vec` layer: the first `layers` of a BERT-style model, run without padding."""
    if find_spec("spacy_transformers") is None:
        raise DelimError(
            "this model needs spacy-transformers. In the spacy-delim source folder, run\n"
            '    pip install ".[transformers]"\n'
            'or, anywhere, pip install "spacy-transformers>=2.0.3,<2.1"'
        )
    from .packed_bert import build_packed_bert

    return build_packed_bert(name, layers, frozen_layers)


@registry.architectures("spacy-delim.Bundled.v1")
def bundled(name: str = "en_fast") -> Model:
    """A trained model that comes with the package, or the folder of one in the same format."""
    from .bundled import build_bundled

    return build_bundled(name)
