"""What the commands change in spaCy's tokenizer."""

import re
import unicodedata
from typing import Any

from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

_LONG_RUN = re.compile(r"\S{1000}")


def keep_long_runs(tokenizer: Any) -> None:
    """The tokenizer peels punctuation off a mark at a time, which is quadratic in a long run."""
    if isinstance(tokenizer, Tokenizer) and tokenizer.token_match is None:
        tokenizer.token_match = _LONG_RUN.match


def tokenize(nlp: Language, text: str) -> Doc:
    """Cut the text as if its accents were composed and ´ an apostrophe, but keep it as it is."""
    plain = unicodedata.normalize("NFC", text.replace("´", "'"))
    doc = nlp.make_doc(plain)
    if plain == text:
        return doc
    words, start = [], 0
    for token in doc:
        end, missing = start, len(_decomposed(token.text))
        while missing > 0:
            end, missing = end + 1, missing - len(_decomposed(text[end]))
        words.append(text[start:end])
        start = end + len(token.whitespace_)
    return Doc(nlp.vocab, words, [bool(token.whitespace_) for token in doc])


def _decomposed(text: str) -> str:
    return unicodedata.normalize("NFD", text)
