"""Sentence boundaries, for Docs that have none."""

import re
from collections.abc import Sequence

from spacy.pipeline import Sentencizer

# Text with no boundary for this long is no sentence, and is cut to bound its cost.
MAX_TOKENS = 1000

_FINAL_MARKS = "".join(Sentencizer.default_punct_chars)
_CLOSERS = frozenset([*")]}”’»›」』）】", "''"])
_EITHER_QUOTE = frozenset("\"'")
_CONTINUERS = frozenset(",;:")
_BLANK_LINE = re.compile(r"(\r\n|\n|\r(?!\n))[^\S\r\n]*[\r\n]|[\u2029\f]")
_LIST_MARK = re.compile(r"[-*•‣◦]|\d{1,2}[.)]?")
# A word such as "U.S." or "etc." keeps its full stop, so only the next word shows a boundary.
_TITLES = frozenset(["Mr.", "Mrs.", "Ms.", "Dr.", "Prof.", "St.", "vs.", "v.", "e.g.", "i.e."])
_SENTENCE_OPENERS = frozenset(
    """
    The This That These Those There It He She We They You But However Then Our His Her Their
    What When Why How If In
    """.split()
)
# Abbreviations from which spaCy's tokenizer splits the full stop.
_BEFORE_NUMBER = frozenset(["no", "nos", "fig", "figs", "eq", "p", "pp", "vol", "art", "sec", "ch"])
_NEVER_FINAL = frozenset(["approx", "cf", "viz", "Capt", "Col", "Lt", "Sgt", "Hon", "Fr"])


def find_sentence_starts(words: Sequence[str], spaces: Sequence[bool]) -> list[int]:
    """The first token of each sentence. Whitespace stays with the sentence before it."""
    starts = [0] if words else []
    ending = ""  # the mark that may have ended the sentence
    quoted = False  # a closing quote or bracket has followed that mark
    paragraph_ended = open_quote = False
    n_words = 0
    for i, word in enumerate(words):
        if word.isspace():
            paragraph_ended |= n_words > 0 and bool(_BLANK_LINE.search(word))
            continue
        if paragraph_ended or i - starts[-1] >= MAX_TOKENS and n_words:
            begins, open_quote = True, False
        elif not ending:
            begins = n_words > 0 and _starts_list_item(words, i)
        elif _closes(words, spaces, i, open_quote):
            quoted, open_quote = True, open_quote != (word == '"')
            continue
        else:
            begins = _begins_after(ending, quoted, word)
        if begins:
            starts.append(i)
            n_words = 0
        n_words += 1
        open_quote ^= word == '"'
        paragraph_ended = quoted = False
        ending = _ending(words, i, n_words) if word[-1] in _FINAL_MARKS or word == "…" else ""
    return starts


def _ending(words: Sequence[str], i: int, n_words: int) -> str:
    word = words[i]
    if word == "." and n_words > 1:
        before, after = words[i - 1], words[i + 1] if i + 1 < len(words) else ""
        if before in _NEVER_FINAL or before.lower() in _BEFORE_NUMBER and after[:1].isdigit():
            return ""
        if n_words == 2 and before.isdigit() and len(before) <= 2:  # "1. Preheat the oven."
            return ""
    return "" if word in _TITLES else word


def _closes(words: Sequence[str], spaces: Sequence[bool], i: int, open_quote: bool) -> bool:
    if words[i] not in _EITHER_QUOTE:
        return words[i] in _CLOSERS
    space_before = spaces[i - 1] or words[i - 1].isspace()
    if space_before and spaces[i]:  # ready-made tokens tell nothing by their spacing
        return open_quote and words[i] == '"'
    return not space_before


def _begins_after(ending: str, quoted: bool, word: str) -> bool:
    if word in _CONTINUERS or not word.strip(_FINAL_MARKS):
        return False
    if ending in ("...", "…"):
        return word[0].isupper() and word != "I"
    if ending.strip(_FINAL_MARKS):  # an abbreviation
        return word in _SENTENCE_OPENERS
    return not (quoted and word[0].islower())  # "Really?" she said.


def _starts_list_item(words: Sequence[str], i: int) -> bool:
    if "\n" not in words[i - 1] or not _LIST_MARK.fullmatch(words[i]) or i + 2 >= len(words):
        return False
    if words[i].isdigit():
        # A hard-wrapped sentence may end in a number too, so a colon must announce the list.
        return words[i + 1] in (".", ")") and words[i - 2] == ":"
    return words[i] != "-" or not words[i + 1][0].islower() or words[i - 2] == ":"


def sentence_lengths(doc, texts, *, unbroken, line_ends):
    from ..doc.storage import sentence_starts

    if doc.has_annotation("SENT_START") or "sents" in doc.user_hooks:
        starts = sentence_starts(doc)
    else:
        starts = find_sentence_starts(texts, doc.to_array("SPACY").tolist())
    return [b - a for a, b in zip(starts, [*starts[1:], len(doc)])]
