"""Letting the aids of the loss fade, so that a student ends by learning the trees alone."""

from typing import Any

from spacy.language import Language

from ..pipeline.loading import parser_of


def fade(nlp: Language, info: dict[str, Any], *, steps: float, ends: dict[str, float]) -> None:
    """Each setting goes in a line from its configured value to its end."""
    parser, done = parser_of(nlp), min(1.0, info["step"] / steps)
    for name, end in ends.items():
        start = nlp.get_pipe_config(parser.name)[name]
        parser.cfg[name] = start + (end - start) * done
