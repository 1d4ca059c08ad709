"""Brackets as a textbook writes them: square or round, and with words that may have no tag."""

import re
from collections.abc import Callable
from itertools import pairwise

from ..errors import DelimError
from ..trees.escapes import escape

_OPENING = re.compile(r"\s*([(\[])\.?[A-Z][^\s()\[\]a-z]*\s*[(\[]")
_ONE_PHRASE = re.compile(r"\s*([(\[])\.?[A-Z]*P\s.*[)\]]\s*", re.DOTALL)
_PHRASE_LABEL = re.compile(r"(?!(NNP|PRP|VBP|RP|WP|NFP)$)(\w+P|S|SBAR|[A-Za-z]+['’′])(-.*)?")


def as_penn(text: str, tag: Callable[[list[str]], list[str]]) -> str | None:
    """Penn brackets, or None if the text is none such. `tag` gives a sentence's tags."""
    if not (found := _OPENING.match(text) or _ONE_PHRASE.fullmatch(text)):
        return None
    opening, closing = "[]" if found[1] == "[" else "()"
    marks = re.escape(opening + closing)
    tokens = re.findall(f"[{marks}]|[^\\s{marks}]+", text)
    if excess := tokens.count(opening) - tokens.count(closing):
        lacking = closing if excess > 0 else opening
        raise DelimError(f"The brackets do not pair up: {abs(excess)} more “{lacking}” would do.")
    tokens = [{opening: "(", closing: ")"}.get(token) or escape(token) for token in tokens]
    trees, start, depth = [], 0, 0
    for end, token in enumerate(tokens, 1):
        depth += (token == "(") - (token == ")")
        if depth <= 0:
            trees.append(tokens[start:end])
            start = end
    if any(own[0] != "(" for own in trees):
        return None
    return "\n".join(_tagged(own, tag) for own in trees)


def _tagged(tokens: list[str], tag: Callable[[list[str]], list[str]]) -> str:
    """One tree. A label over a single word is its tag, unless it is a phrase's, like NP or N'."""
    tokens = [
        own.lstrip(".") or own if before == "(" else own for before, own in pairwise(["", *tokens])
    ]
    words = [i for i, own in enumerate(tokens) if own not in "()" and tokens[i - 1] != "("]
    bare = {
        i
        for i in words
        if (tokens[i - 2], tokens[i + 1]) != ("(", ")") or _PHRASE_LABEL.fullmatch(tokens[i - 1])
    }
    for i, own in zip(words, tag([tokens[i] for i in words]) if bare else ()):
        tokens[i] = f"({own} {tokens[i]})" if i in bare else tokens[i]
    return re.sub(r"(?<=\() | (?=\))", "", " ".join(tokens))
