"""Whether a text is prose at all, in any language, or else some notation."""

import re
from collections import Counter
from collections.abc import Sequence

_ADDRESS = re.compile(r"://|www\.|\w@\w")
_CLAUSE_END = re.compile("[、。，]")  # where there are no spaces, a clause counts as a word
_LETTER = re.compile(r"[^\W\d_]")
# In prose a mark stands at the edge of a word. A notation has one inside, or marks of its own.
_NOTATION = re.compile(
    r"[A-Za-z][(\[/_^#]+\w|[A-Za-z]:[A-Z]|^:\w|[|=\\{}<>]|[(\[]{2}|[)\]]{2}|\w-\d+\)"
)
_TAG = re.compile(r"[A-Z][A-Z\d$+-]{1,5}")
_FEWEST = 3  # pieces of notation. Fewer may be a formula or a smiley.
_MOST = 0.4  # of the words
_TAGSET = 25  # the commonest tags, which make up most of a treebank's


def is_prose(text: str) -> bool:
    """Most of its words are plain: they stand neither deep in brackets nor among tags."""
    words: list[str] = []
    n_notation = n_pieces = 0
    for paragraph in re.split(r"\n\s*\n", text):
        is_nested = _openings(paragraph) < 2 * _closings(paragraph) + 8  # and not just left open
        depth = 0
        for chunk in _CLAUSE_END.sub(" ", paragraph).split():
            depth += _openings(chunk)
            if _LETTER.search(chunk) and not _ADDRESS.search(chunk):
                words.append(chunk)
                if marks := len(_NOTATION.findall(chunk)) or is_nested and depth > 1:
                    n_notation, n_pieces = n_notation + 1, n_pieces + marks
            depth = max(depth - _closings(chunk), 0)
    return (n_pieces < _FEWEST or n_notation < _MOST * len(words)) and not _is_tagged(words)


def _openings(text: str) -> int:
    return text.count("(") + text.count("[")


def _closings(text: str) -> int:
    return text.count(")") + text.count("]")


def _is_tagged(words: Sequence[str]) -> bool:
    """A few words in capitals recur all the time, among words that are not in capitals."""
    tags = Counter(filter(_TAG.fullmatch, words)).most_common(_TAGSET)
    n_tags, n_lower = sum(count for _, count in tags), sum(map(str.islower, words))
    is_recurring = len(tags) >= _FEWEST and n_tags >= 2 * len(tags)
    return is_recurring and n_tags >= 0.3 * len(words) and n_lower >= 0.15 * len(words)
