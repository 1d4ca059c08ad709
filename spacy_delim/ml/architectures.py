"""Registered architectures. spaCy imports this for every pipeline, so the layers load on use."""

from spacy.util import registry
from thinc.api import Model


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


@registry.architectures("spacy-delim.Bundled.v1")
def bundled(name: str = "en_fast") -> Model:
    """A trained model that comes with the package, or the folder of one in the same format."""
    from .bundled import build_bundled

    return build_bundled(name)
