"""The names of treebank formats that are not read."""

import re
from collections.abc import Sequence

# Each one's name, and a line that is typical of it.
_FORMATS = {
    "CoNLL with parse bits": r"\S+(\s+\S+)+\s+(\([A-Z][^\s*]*)*\*\)*(\s+\S+)*\s*",
    "CoNLL-U or CoNLL-X": r"\d+([-.]\d+)?(\t[^\t]+){5,}",
    "Negra export format": r"#[BE]OS \d+.*|\S+(\s+\S+){3,4}\s+(5\d\d|0)(\s+\S+\s+\d+)*\s*",
    "trees in square brackets": (
        r"\s*\[\.?[\w{}$'’-]+\s*(\[.*|[^\[\]()]*\][\s\]]*\[.*|\S+\s*\]\s*\][\s\]]*|)"
    ),
    "Sinica Treebank format": r"(#\S+ )?\w+\((\w+:)+.*\)#.*",
    "tagged words in columns": r"\S+\t+[A-Z$.,:`'-]{1,7}(\t\S+)*",
}


def other_format(head: Sequence[str]) -> str | None:
    """The name of the format that most of a file's first lines are in."""
    lines = [
        line[:500]
        for line in head
        if line.strip() and not re.match(r"#(?![A-Z]|\d+[:\s])|%%", line)
    ]
    if any(re.match(r"\s*:\w+ \(\w", line) for line in lines[:3]):
        return "CGEL or PENMAN notation"
    if any(line.lstrip().startswith("(") for line in lines[:3]):
        return None
    for name, typical in _FORMATS.items():
        if sum(bool(re.fullmatch(typical, line)) for line in lines) > 0.6 * len(lines):
            return name
    return None
