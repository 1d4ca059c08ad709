"""A ready pipeline from a model's name or path."""

import re
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokenizer import Tokenizer

from ..errors import DelimError, InputError
from ..ml.bundled import DESCRIPTION_FILE, bundled_names
from .parser import DelimiterParser

_MAX_CHARACTERS = 2**31 - 1  # spaCy's own limit guards components that need far more memory
_LONG_RUN = re.compile(r"\S{1000}")


def load_pipeline(model: str, beam_width: int | None = None) -> Language:
    """`model` is a bundled model, a bundle's folder, or a spaCy pipeline's folder or package."""
    if model in bundled_names() or (Path(model) / DESCRIPTION_FILE).is_file():
        nlp = spacy.blank("en")
        nlp.add_pipe("delimiter_parser", config={"model": {"name": model}})
    elif Path(model).exists() or spacy.util.is_package(model):
        try:
            nlp = spacy.load(model)
        except DelimError:
            raise
        except (OSError, ValueError) as error:
            raise InputError(model, None, f"not a whole spaCy pipeline: {error}") from None
    else:
        known = ", ".join(bundled_names())
        raise DelimError(f"no model {model!r}: give {known}, or a pipeline's folder or package")
    if not any(isinstance(component, DelimiterParser) for _, component in nlp.pipeline):
        raise InputError(model, None, "the pipeline has no delimiter_parser")
    if beam_width is not None:
        parser_of(nlp).beam_width = beam_width
    if isinstance(nlp.tokenizer, Tokenizer) and nlp.tokenizer.token_match is None:
        # The tokenizer peels punctuation off a mark at a time, which is quadratic in a long run.
        nlp.tokenizer.token_match = _LONG_RUN.match
    nlp.max_length = _MAX_CHARACTERS
    return nlp


def parser_of(nlp: Language) -> DelimiterParser:
    return next(pipe for _, pipe in nlp.pipeline if isinstance(pipe, DelimiterParser))
