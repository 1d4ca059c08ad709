"""What the Penn labels and tags mean."""

import json
from functools import cache
from pathlib import Path

from .cleaning import category


@cache
def _glossary() -> dict[str, str]:
    return json.loads(Path(__file__).with_suffix(".json").read_bytes())


def explain(label: str) -> str | None:
    """A phrase label or tag in plain words, or None if it is not a Penn label."""
    return _glossary().get(category(label))
