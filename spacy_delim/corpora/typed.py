"""A corpus's sentences as running text."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from spacy.vocab import Vocab

from ..files import PathLike
from ..ml.boundaries import UNKNOWN, Paragraph
from ..pipeline.segmentation import FINAL_MARKS, has_stop
from ..trees.parse import Parse
from ..trees.text import UNSPACED
from ..trees.tree import leaves
from .spacing import set_spacing
from .stored import corpus_files, read_spaced

_MOST_SENTENCES = 8  # in a paragraph


class Typed(NamedTuple):
    words: list[str]
    parse: Parse
    gaps: list[str]  # before each word. The first is that after another sentence


def read_typed(path: PathLike) -> list[Typed]:
    """With the spacing that a file has, or else that which its punctuation and script suggest."""
    sentences = []
    for file in corpus_files(path):
        rows = list(read_spaced(file, Vocab()))
        is_known = not all(all(spaces) for _, _, spaces in rows)
        for words, parse, spaces in rows:
            if is_known:
                gaps = [" " * space for space in spaces[:-1]]
            else:
                gaps = [word._gap or "" for word in leaves(set_spacing(parse.to_tree(words)))[1:]]
            sentences.append(Typed(words, parse, ["" if UNSPACED.match(words[0]) else " ", *gaps]))
    return sentences


def paragraphs(sentences: Sequence[Typed], size: int) -> Iterator[Sequence[Typed]]:
    """In their order. A sentence without a stop, such as a heading, ends its paragraph."""
    start = 0
    for end, sentence in enumerate(sentences, 1):
        if end - start == size or end == len(sentences) or not has_stop(sentence.words):
            yield sentences[start:end]
            start = end


def varied_paragraphs(
    sentences: Sequence[Typed], abbreviations: Sequence[str] = ()
) -> Iterator[tuple[Paragraph, list[int]]]:
    """Laid out at random, each with a 1 for the words that start a sentence."""
    start = 0
    while start < len(sentences):
        own = list(sentences[start : (start := start + random.randint(1, _MOST_SENTENCES))])
        if random.random() < 0.15:  # a heading
            first = random.choice(sentences)
            size = random.randint(1, 6)
            own.insert(0, first._replace(words=first.words[:size], gaps=first.gaps[:size]))
        own = [_shortened(s) if random.random() < 0.15 else s for s in own]
        own = [_interrupted(s, abbreviations) if random.random() < 0.1 else s for s in own]
        yield _laid_out(own)


def _shortened(sentence: Typed) -> Typed:
    """A treebank of news has hardly a sentence as short as many in a chat."""
    words, gaps, size = sentence.words, sentence.gaps, random.randint(1, 5)
    if len(words) <= size or words[-1] not in FINAL_MARKS or not words[size - 1][1:].isalpha():
        return sentence
    return sentence._replace(words=words[:size] + words[-1:], gaps=gaps[:size] + gaps[-1:])


def _interrupted(sentence: Typed, abbreviations: Sequence[str]) -> Typed:
    """By a dot that ends nothing: an abbreviation, perhaps with a number, or else an ellipsis."""
    words, at = sentence.words, random.randrange(len(sentence.words))
    if not at or not sentence.gaps[at]:
        return sentence
    if abbreviations and random.random() < 0.8:
        number = str(random.randrange(10 ** random.randint(1, 3)))
        new = [random.choice([str.lower, str.title])(random.choice(abbreviations)), number]
        new, gaps = new[: random.randint(1, 2)], [" "] * 2
    else:
        new, gaps = [random.choice(["...", "…"])] * words[at].islower(), [random.choice(["", " "])]
    gaps = sentence.gaps[:at] + gaps[: len(new)] + sentence.gaps[at:]
    return sentence._replace(words=words[:at] + new + words[at:], gaps=gaps)


def _laid_out(sentences: Sequence[Typed]) -> tuple[Paragraph, list[int]]:
    words: list[str] = []
    gaps, labels = [], []
    has_lines, is_lower = random.random() < 0.15, random.random() < 0.1
    for own, _, (gap, *inner) in sentences:
        # A treebank may have cut a long sentence into several trees.
        is_open = not has_stop(words)
        goes_on = not words or is_open and own[0][0].islower()
        if not goes_on and (has_lines or is_open):
            gap = "\n"
        gaps += [gap or " " * (random.random() < 0.1), *inner]
        labels += [UNKNOWN if goes_on else 1] + [0] * len(inner)
        words += [word.lower() for word in own] if is_lower or random.random() < 0.05 else own
        if words[-1] in FINAL_MARKS and random.random() < 0.12:
            words[-1] = random.choice(
                "！？．" if UNSPACED.match(words[-1]) else ["!", "?", "...", "?!"]
            )
    if len(words) > 1 and words[-1] in FINAL_MARKS and not labels[-1] and random.random() < 0.2:
        del words[-1], gaps[-1], labels[-1]
    if not has_lines and random.random() < 0.25:
        _wrap(words, gaps)
    return Paragraph(words, gaps), labels


def _wrap(words: list[str], gaps: list[str]) -> None:
    is_spaced = 2 * gaps.count(" ") > len(gaps)
    width, used = random.randint(40, 100) if is_spaced else random.randint(20, 50), 0
    for i, word in enumerate(words):
        used += len(gaps[i]) + len(word)
        if gaps[i] == "\n" or used > width and (gaps[i] or not is_spaced and word[0].isalnum()):
            gaps[i], used = "\n", len(word)
