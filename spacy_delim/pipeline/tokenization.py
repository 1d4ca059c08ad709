"""spaCy's tokenizer, run on a plain spelling of the text. The Doc keeps what was typed."""

import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy
import regex
from spacy import tokenizer
from spacy.attrs import IDX, LENGTH, NORM, ORTH, SPACY
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import registry

from ..english import defaults_for
from ..english import tokenization as english
from ..errors import DelimError

# Accents, marks that do not show, and the rest of a composite emoji go with their neighbours.
_SILENT = regex.compile(r"(?:\u200d\p{So}|[\p{Mn}\p{Cf}\p{Emoji_Modifier}])+")
# spaCy peels punctuation off a mark at a time, which is quadratic in a long run.
_LONG_RUN = r"\S{1000}"
_ADDED = -1  # the place of a space that is not in the text
_CACHED_WORDS = 100_000  # spaCy stops at 10,000, which a few articles fill


Run = tuple[int, int, bool]


class Habits(NamedTuple):
    """How a language is typed."""

    plain: Callable[[str], str] = str  # the text in its usual characters, one for one
    gaps: Callable[[str, str], Iterable[int]] = lambda *_: ()  # where a space was left out
    mend: Callable[[Any], None] = lambda _: None  # changes spaCy's rules


HABITS = {None: Habits(), "english": Habits(english.plain, english.gaps, english.mend)}


class Tokenizer(tokenizer.Tokenizer):
    def __init__(self, *rules: Any, habits: str | None = None) -> None:
        super().__init__(*rules)
        self.habits, self.max_cache_size = habits, _CACHED_WORDS

    def __reduce__(self) -> tuple[Any, ...]:
        return Tokenizer, super().__reduce__()[1], {"habits": self.habits}

    def __call__(self, text: str) -> Doc:
        habits = HABITS[self.habits]
        shown, plain = text, habits.plain(text)
        if silent := [] if text.isascii() else list(_silent_runs(text)):
            bounds = [0, *(i for run in silent for i in run[:2]), len(text)]
            kept = list(map(slice, bounds[::2], bounds[1::2]))
            shown, plain = ("".join(map(own.__getitem__, kept)) for own in (text, plain))
        if gaps := sorted(set(habits.gaps(shown, plain))):
            plain = " ".join(plain[a:b] for a, b in zip([0, *gaps], [*gaps, None]))
        doc = super().__call__(plain)
        return doc if plain == text else _as_typed(doc, plain, text, _places(text, silent, gaps))


def _silent_runs(text: str) -> Iterable[Run]:
    """Each one's extent, and whether it opens a word. One that touches none is a token."""
    for run in _SILENT.finditer(text):
        start, end = run.span()
        is_opening = not text[max(start - 1, 0) : start].strip()
        if not is_opening or text[end : end + 1].strip():
            yield start, end, is_opening


def _places(text: str, silent: list[Run], gaps: list[int]) -> numpy.ndarray:
    """Where a token starts in the text, if it starts at each character that spaCy saw."""
    places, is_kept = numpy.arange(len(text)), numpy.ones(len(text), bool)
    for start, end, is_opening in silent:
        is_kept[start:end], places[end : end + is_opening] = False, start
    return numpy.insert(places[is_kept], gaps, _ADDED)


def _as_typed(doc: Doc, plain: str, text: str, places: numpy.ndarray) -> Doc:
    rows = doc.to_array([IDX, LENGTH, SPACY, ORTH, NORM])
    offsets, lengths, spaces = rows[:, :3].astype(int).T
    spaces[spaces > 0] = places[(offsets + lengths)[spaces > 0]] != _ADDED
    starts = places[offsets]
    ends = numpy.append(starts[1:], len(text)) - spaces
    words = rows[:, 3].tolist()
    for i, (a, b, c, d) in enumerate(
        numpy.column_stack([starts, ends, offsets, offsets + lengths]).tolist()
    ):
        if text[a:b] != plain[c:d]:
            words[i] = text[a:b]
    return Doc(doc.vocab, words, (spaces > 0).tolist()).from_array([NORM], rows[:, 4].copy())


def with_habits(given: Any, habits: str | None) -> Any:
    """A tokenizer that is not spaCy's rule-based one stays as it is."""
    if habits not in HABITS:
        raise DelimError(f'the habits of a tokenizer are "auto", "english" or null, not {habits!r}')
    if type(given) is not tokenizer.Tokenizer:
        return given
    own = Tokenizer(*given.__reduce__()[1], habits=habits)
    HABITS[habits].mend(own)
    whole = getattr(getattr(own.token_match, "__self__", None), "pattern", None)
    if own.token_match is None or whole and _LONG_RUN not in whole:
        own.token_match = re.compile(f"{whole}|{_LONG_RUN}" if whole else _LONG_RUN).match
    return own


def language_tokenizer(nlp: Language, habits: str | None = "auto") -> Any:
    if habits == "auto":
        habits = defaults_for(nlp.lang or "xx").get("tokenizer")
    return with_habits(registry.resolve(nlp.default_config["nlp"])["tokenizer"](nlp), habits)
