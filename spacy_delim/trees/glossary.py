"""What the Penn labels and tags mean."""

import json
from functools import cache
from pathlib import Path

from .cleaning import category


@cache
def _glossary() -> dict[str, str]:
    return json.loads(Path(__file__).with_suffix(".json").read_bytes())


def explain(label: str) -> str | None:
    """A Penn label, tag or function tag in plain words, or None.

    PRP is the tag of a pronoun, and -PRP the function tag of a purpose.
    """
    return _glossary().get(category(label)) or _glossary().get(f"-{label}")
