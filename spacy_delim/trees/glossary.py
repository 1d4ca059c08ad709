"""What the Penn labels and tags mean."""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from .cleaning import category

# Single English treebanks add these.
_ADDED = frozenset('TITLE HEADING CAPTION CIT REF CODE META BES HVS SU -LSB- -RSB- "'.split())


@cache
def _glossary() -> dict[str, str]:
    return json.loads(Path(__file__).with_suffix(".json").read_bytes())


def explain(label: str) -> str | None:
    """A Penn label, tag or function tag in plain words, or None.

    PRP is the tag of a pronoun, and -PRP the function tag of a purpose.
    """
    return _glossary().get(category(label)) or _glossary().get(f"-{label}")


def foreign_labels(labels: Iterable[str]) -> list[str]:
    """The phrase labels and tags that are not Penn's, if they are too many to be additions."""
    used = set(map(category, set(labels)))
    unknown = sorted(label for label in used if label not in _ADDED and not explain(label))
    return unknown if len(unknown) >= max(2, len(used) / 4) else []
