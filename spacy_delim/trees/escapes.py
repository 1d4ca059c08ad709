"""How words are written inside Penn brackets."""

import re

_ESCAPES = {"(": "-LRB-", ")": "-RRB-", "[": "-LSB-", "]": "-RSB-", "{": "-LCB-", "}": "-RCB-"}
_BRACKETS = {escape: bracket for bracket, escape in _ESCAPES.items()}
_BRACKETS |= {"\\/": "/", "\\*": "*"}  # as in the Penn Treebank; read, but never written
_NEEDS_ESCAPE = re.compile(r"[()\[\]{}\s]")
_ESCAPE = re.compile("|".join(map(re.escape, _BRACKETS)))


def escape(text: str) -> str:
    if text.isalnum():
        return text
    text = _NEEDS_ESCAPE.sub(lambda match: _ESCAPES.get(match.group(), "_"), text)
    # NLTK takes a backslash before the closing bracket for an escape.
    return text + " " if text.endswith("\\") else text


def unescape(text: str) -> str:
    return text if text.isalnum() else _ESCAPE.sub(lambda match: _BRACKETS[match.group()], text)
