"""Whether a hyphen at the end of a line broke a word, or belongs to it."""

import re
from functools import cache, cached_property
from typing import Any

from ..english.word_parts import CONJUNCTIONS, ENDINGS

_HYPHENS = "-\u2010\xad"
_LAST = re.compile(rf"([{_HYPHENS}]?)(\w+)[{_HYPHENS}]$")
_FIRST = re.compile(r"\w+")
_BROKEN = re.compile(rf"(?<!\w)\w+[{_HYPHENS}]\s+\w+")
_WORD = re.compile(r"(?<!\w)\w+(?:-\w+)?")


@cache
def _dictionary(lang: str) -> Any:
    from spellchecker import SpellChecker

    return SpellChecker(lang) if lang in SpellChecker.languages() else ()


class Spelling:
    """The writer's own spelling elsewhere in the text counts first, and then a dictionary's."""

    def __init__(self, text: str, lang: str) -> None:
        self._text, self._lang = text, lang

    @cached_property
    def _used(self) -> set[str]:
        return set(_WORD.findall(_BROKEN.sub(" ", self._text.lower())))

    def _is_word(self, word: str) -> bool:
        return word in self._used or word in _dictionary(self._lang)

    def mended(self, line: str, following: str) -> str | None:
        """What takes the place of the hyphen and the line end. None if no word ends in one."""
        last = _LAST.search(line[-60:]) if line[-1] in _HYPHENS else None
        if not last or not (first := _FIRST.match(following)):
            return None
        hyphen, head, tail = line[-1], last[2].lower(), first[0].lower()
        if hyphen == "\xad":
            return ""
        is_one_case = first[0].islower() or (last[2] + first[0]).isupper()
        if not (is_one_case and (head + tail).isalpha()) or f"{head}-{tail}" in self._used:
            return hyphen
        if self._is_word(head + tail):
            return ""
        if tail in CONJUNCTIONS and not last[1] and following[len(tail) :][:1] == " ":
            return f"{hyphen} "
        is_whole = self._is_word(tail) and (last[1] or self._is_word(head))
        return hyphen if is_whole and tail not in ENDINGS else ""
