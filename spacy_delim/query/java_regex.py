"""Java's regular expressions, which Tregex uses, in the terms of the `regex` package."""

from typing import Any

import regex

# In Java these are ASCII, though \p{L} and its kind are not.
_ASCII_CLASSES = {
    "w": "A-Za-z0-9_",
    "d": "0-9",
    "s": r" \t-\r",
    "Lower": "a-z",
    "Upper": "A-Z",
    "Alpha": "A-Za-z",
    "Digit": "0-9",
    "Alnum": "A-Za-z0-9",
    "Punct": r"!-/:-@\[-`{-~",
    "Space": r" \t-\r",
}
_JAVA_NAMES = {"javaLowerCase": "Lowercase", "javaUpperCase": "Uppercase", "javaLetter": "L"}
_SYNTAX = regex.compile(
    r"\\Q(?P<quoted>.*?)(?:\\E|$)|\\(?P<kind>[pP])\{(?P<name>\w+)\}|\\(?P<short>[wdsWDS])|\\.|\[\^?\]?|\]|[-|~]{2}",
    regex.DOTALL,
)


def compile_java(source: str) -> Any:
    depth = 0

    def translate(match: Any) -> str:
        nonlocal depth
        text, name = match[0], match["name"] or (match["short"] or "").lower()
        if match["quoted"] is not None:
            return regex.escape(match["quoted"], special_only=False)
        if name in _ASCII_CLASSES:
            return f"[{'^' * text[1].isupper()}{_ASCII_CLASSES[name]}]"
        if name in _JAVA_NAMES:
            return f"{text[:3]}{_JAVA_NAMES[name]}}}"
        if text in (r"\b", r"\B") and not depth:
            return f"(?a:{text})"
        if depth and text in ("||", "~~", "--"):  # operators on sets here, but not in Java
            return f"{text[0]}\\{text[1]}"
        depth = max(depth + (text[0] == "[") - (text == "]"), 0)
        return text

    return regex.compile(_SYNTAX.sub(translate, source), regex.V1)
