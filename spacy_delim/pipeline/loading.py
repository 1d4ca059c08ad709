"""A ready pipeline from a model's name or path."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import spacy
from spacy.language import Language
from thinc.api import Config

from ..errors import DelimError, InputError
from ..evaluation.params import COLLINS, Params
from ..ml.bundled import find_bundle, no_model
from ..ml.network import LEARNT, Conventions, Network
from ..trees.cleaning import ROOT
from ..trees.glossary import foreign_labels
from .parser import DelimiterParser
from .tokenization import with_habits

_MAX_CHARACTERS = 2**31 - 1  # spaCy's own limit guards components that need far more memory


def load(
    name: str | Path = "en_fast", *, beam_width: int | None = None, dependencies: bool = True
) -> Language:
    """A model with its tokenizer and sentences, and with dependencies if its labels are Penn's.

    `name` is a bundled or installed model, a bundle, or a spaCy pipeline's folder or package.
    """
    model = str(name)
    if find_bundle(model):
        nlp = _assemble(model)
    elif Path(model).exists() or model.isidentifier() and spacy.util.is_package(model):
        try:
            nlp = spacy.load(model)
        except DelimError:
            raise
        except Exception as error:  # each of a pipeline's files has a reader with errors of its own
            raise InputError(model, None, f"not a whole spaCy pipeline: {error}") from None
        nlp.tokenizer = with_habits(nlp.tokenizer, None)  # it keeps the rules that it has
    else:
        raise no_model(model)
    if not any(isinstance(component, DelimiterParser) for _, component in nlp.pipeline):
        raise InputError(model, None, "the pipeline has no delimiter_parser")
    parser = parser_of(nlp)
    if beam_width is not None:
        parser.beam_width = beam_width
    has_own = any("token.dep" in nlp.get_pipe_meta(pipe).assigns for pipe in nlp.component_names)
    if dependencies and not has_own and not foreign_labels(parser.labels + parser.tags):
        nlp.add_pipe("delimiter_dependencies")
    nlp.max_length = _MAX_CHARACTERS
    return nlp


def pipeline_config(model: str, conventions: Conventions) -> Config:
    """Of a bundle's tokenizer and parser."""
    tokenizer = {"@tokenizers": "spacy-delim.Tokenizer.v1", "habits": conventions.tokenizer}
    if conventions.tokenizer == LEARNT:
        tokenizer = {"@tokenizers": "spacy-delim.Segmenter.v1", "model": model}
    parser = {"@architectures": "spacy-delim.Bundled.v1", "name": model}
    nlp = {"lang": conventions.lang, "tokenizer": tokenizer, "pipeline": ["delimiter_parser"]}
    components = {"delimiter_parser": {"factory": "delimiter_parser", "model": parser}}
    return Config({"nlp": nlp, "components": components})


def _assemble(model: str) -> Language:
    conventions = Network.named(model).described().conventions
    try:
        return spacy.util.load_model_from_config(
            pipeline_config(model, conventions), auto_fill=True
        )
    except ImportError as error:
        cause = f"the model needs spaCy's tokenizer for {conventions.lang!r}: {error}"
        raise DelimError(cause) from None


def params_of(network: Network) -> Params:
    """EVALB's parameters for the model's treebank, as far as its description knows them."""
    if (punctuation := network.described().conventions.punctuation) is None:
        return COLLINS
    return replace(COLLINS, deleted=frozenset(["TOP", ROOT, "-NONE-", *punctuation]))


def own_params(nlp: Language) -> Params:
    parser = parser_of(nlp)
    if (params := params_of(parser._network)) is COLLINS:
        with suppress(InputError, AttributeError):  # the file of the training run may be gone
            return parser.scorer.params  # type: ignore[union-attr]
    return params


def parser_of(nlp: Language) -> DelimiterParser:
    return next(pipe for _, pipe in nlp.pipeline if isinstance(pipe, DelimiterParser))
