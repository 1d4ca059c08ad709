"""What the commands change in spaCy's tokenizer."""

import re
import unicodedata
from typing import Any

from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

_LONG_RUN = re.compile(r"\S{1000}")
# Words that often open a sentence, and that seldom end the name of a site, a file or a method.
OPENERS = """
    a about after also although an and as at because before but each even finally first for he her
    his how however i if in it its many maybe most my now on one our people she since so some
    sometimes that the their then there these they this those today we what when where which while
    who why you your
""".split()
_RUN_ON = re.compile(
    rf"(?<=[A-Za-z][a-z])(?:\.(?=(?:{'|'.join(OPENERS)})(?:['’]\w+)?$)|[!?]+(?=[A-Za-z]+(?:['’]\w+)?$))"
)


def keep_long_runs(tokenizer: Any) -> None:
    """The tokenizer peels punctuation off a mark at a time, which is quadratic in a long run."""
    if isinstance(tokenizer, Tokenizer) and tokenizer.token_match is None:
        tokenizer.token_match = _LONG_RUN.match


def split_run_ons(tokenizer: Any) -> None:
    """Cut English "dogs.they" and "dogs!They" in three. spaCy takes the first for an address."""
    prefixes = tokenizer.prefix_search.__self__
    tokenizer.prefix_search = re.compile(f"^``|{prefixes.pattern}").search  # one quote, as in Penn
    infixes, addresses = tokenizer.infix_finditer.__self__, tokenizer.url_match.__self__
    tokenizer.infix_finditer = re.compile(f"{infixes.pattern}|{_RUN_ON.pattern}").finditer
    run_on = rf"(?![A-Za-z]+{_RUN_ON.pattern})"
    tokenizer.url_match = re.compile(run_on + addresses.pattern.removeprefix("(?u)")).match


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
