"""Constituency parsing for spaCy: `nlp.add_pipe("delimiter_parser")`."""

from ._import_hook import when_imported
from .errors import DelimError, InputError, NonConstituentError, NotParsedError
from .transitions import get_system
from .trees.reader import read_trees
from .trees.tree import Tree

NonConstituentException = NonConstituentError  # benepar's name

__all__ = [
    "DelimError",
    "InputError",
    "NonConstituentError",
    "NonConstituentException",
    "NotParsedError",
    "Tree",
    "get_system",
    "read_trees",
]


def _register_extensions() -> None:
    from .pipeline.extensions import register_extensions

    register_extensions()


# Importing spaCy takes seconds, which work on tree files alone should not pay.
when_imported("spacy", _register_extensions)
