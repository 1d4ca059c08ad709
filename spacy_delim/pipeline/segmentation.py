"""Sentence boundaries: those that a Doc has, those that its layout gives, and the model's."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count
from typing import NamedTuple

import numpy
from spacy.attrs import SENT_START, SPACY
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc, Span

from ..doc.storage import sentence_starts
from ..english.tokenization import run_ons
from ..ml.boundaries import Paragraph, has_line_end, score_starts
from ..ml.network import LEARNT, Network

# Text with no boundary for this long is no sentence, and is cut to bound its cost.
MAX_TOKENS = 1000
_CHUNK_WORDS = 2048

_SPACES = numpy.array(["", " "], object)
_BLANK_LINE = re.compile(r"(\r\n|\n|\r(?!\n))[^\S\r\n]*[\r\n]|[\u2029\f]")
FINAL_MARKS = "".join(Sentencizer.default_punct_chars) + "…"
_ALL_STOPS = frozenset(FINAL_MARKS)
# The stops of other scripts, such as 。 and ।, which end no abbreviation.
_SURE_STOPS = _ALL_STOPS - frozenset(".!?…")
_CLOSERS = ")]}”’»›」』）】\"'"


class Text(NamedTuple):
    doc: Doc
    tokens: Sequence[str]
    unbroken: Sequence[Span] = ()  # spans that no undecided boundary may cut


def paragraphs_of(text: Text) -> Iterator[tuple[list[int], Paragraph]]:
    """Each paragraph, with its words' places in the Doc."""
    tokens = text.tokens
    gaps = ["", *_SPACES[text.doc.to_array(SPACY).astype(int)].tolist()]  # before each token
    is_word, cuts = [True] * len(tokens), []
    for i in compress(count(), map(str.isspace, tokens)):
        is_word[i], gaps[i + 1] = False, gaps[i] + tokens[i] + gaps[i + 1]
        if i + 1 < len(tokens) and not tokens[i + 1].isspace() and _BLANK_LINE.search(gaps[i + 1]):
            cuts.append(i)
    for start, end in zip([0, *cuts], [*cuts, len(tokens)]):
        kept = is_word[start:end]
        if places := list(compress(range(start, end), kept)):
            words, before = compress(tokens[start:end], kept), compress(gaps[start:end], kept)
            yield places, Paragraph(list(words), list(before))


def sentence_lengths(
    texts: Sequence[Text], network: Network, *, line_ends: bool = False
) -> list[list[int]]:
    """In tokens, for each text. Whitespace stays with the sentence before it."""
    undecided = [() if _is_decided(text.doc) else list(paragraphs_of(text)) for text in texts]
    guesses = _guess((p for own in undecided for _, p in own), line_ends, network)
    lengths = []
    for text, paragraphs in zip(texts, undecided):
        found = [places[i] for (places, _), own in zip(paragraphs, guesses) for i in own]
        starts = _reconcile(text, found[1:]) if paragraphs else sentence_starts(text.doc)
        lengths.append([b - a for a, b in zip(starts, [*starts[1:], len(text.tokens)])])
    return lengths


def _is_decided(doc: Doc) -> bool:
    return "sents" in doc.user_hooks or doc.has_annotation("SENT_START", require_complete=True)


def _guess(
    paragraphs: Iterable[Paragraph], line_ends: bool, network: Network
) -> Iterator[list[int]]:
    """For each paragraph, the words that start a sentence."""
    for group in _chunks(paragraphs):
        weights = network.sentence_weights()
        logits = None if weights is None else score_starts(weights, group)
        for paragraph in group:
            if logits is None:
                starts = numpy.zeros(len(paragraph.words), bool)
                _mind_the_stops(paragraph, starts, _ALL_STOPS)
            else:
                starts, logits = logits[: len(paragraph.words)] > 0, logits[len(paragraph.words) :]
                if network.conventions.sentences != LEARNT:
                    _mind_english(paragraph, starts)
            if line_ends:
                starts |= list(map(has_line_end, paragraph.gaps))
            starts[0] = True
            yield numpy.flatnonzero(starts).tolist()


def _chunks(paragraphs: Iterable[Paragraph]) -> Iterator[list[Paragraph]]:
    group, size = [], 0
    for paragraph in paragraphs:
        group.append(paragraph)
        size += len(paragraph.words)
        if size >= _CHUNK_WORDS:
            yield group
            group, size = [], 0
    if group:
        yield group


def has_stop(words: Sequence[str]) -> bool:
    return "".join(words[-3:]).rstrip(_CLOSERS + "“")[-1:] in _ALL_STOPS


def _mind_english(paragraph: Paragraph, starts: numpy.ndarray) -> None:
    if not "".join(paragraph.words).isascii():
        _mind_the_stops(paragraph, starts, _SURE_STOPS)
    starts[run_ons(*paragraph)] = True


def _mind_the_stops(paragraph: Paragraph, starts: numpy.ndarray, stops: frozenset[str]) -> None:
    """A sentence ends after a stop and what closes it. A word's own dot is an abbreviation's."""
    has_stopped = False
    for i, (word, gap) in enumerate(zip(*paragraph)):
        if has_stopped:
            starts[i] = bool(word.strip(_CLOSERS + FINAL_MARKS) or gap and word in "\"'")
        if (bare := word.rstrip(_CLOSERS)) or starts[i]:
            has_stopped = bare[-1:] in stops and (bare[-1] != "." or not bare.strip(FINAL_MARKS))


def _reconcile(text: Text, guesses: list[int]) -> list[int]:
    """Flags that are set come first, then the unbroken spans, and then the guesses."""
    flags = text.doc.to_array(SENT_START).view("int64")
    for span in text.unbroken:
        inside = flags[span.start + 1 : span.end]
        inside[inside == 0] = -1
    flags[[i for i in guesses if flags[i] == 0]] = 1
    flags[0] = 1
    starts = numpy.flatnonzero(flags == 1).tolist()
    for start, end in zip(starts, [*starts[1:], len(flags)]):
        for i in range(start + MAX_TOKENS, end):
            if i - start >= MAX_TOKENS and flags[i] == 0 and not text.tokens[i].isspace():
                flags[start := i] = 1
    return numpy.flatnonzero(flags == 1).tolist()
