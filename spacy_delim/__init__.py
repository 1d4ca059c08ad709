"""Constituency parsing for spaCy: `nlp.add_pipe("delimiter_parser")`."""

from typing import TYPE_CHECKING, Any

from ._import_hook import when_imported
from .english.clauses import clauses, split_clauses
from .english.complexity import counted, measure
from .english.coordination import conjuncts
from .english.roles import roles
from .english.simplifying import simplify
from .errors import DelimError, InputError, NonConstituentError, NotParsedError, PatternError
from .query.chunks import chunks
from .query.pattern import Pattern
from .query.phrases import covering, phrases
from .query.rewriting import Rewrite
from .transitions import get_system
from .trees.glossary import explain
from .trees.heads import HeadRules
from .trees.reader import read_trees
from .trees.tree import Tree

if TYPE_CHECKING:
    from .pipeline.loading import load

NonConstituentException = NonConstituentError  # benepar's name

__all__ = [
    "DelimError",
    "HeadRules",
    "InputError",
    "NonConstituentError",
    "NonConstituentException",
    "NotParsedError",
    "Pattern",
    "PatternError",
    "Rewrite",
    "Tree",
    "chunks",
    "clauses",
    "conjuncts",
    "counted",
    "covering",
    "explain",
    "get_system",
    "load",
    "measure",
    "phrases",
    "read_trees",
    "roles",
    "simplify",
    "split_clauses",
]


def __getattr__(name: str) -> Any:
    if name != "load":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .pipeline.loading import load

    return load


def _register_extensions() -> None:
    from .doc.extensions import register_extensions

    register_extensions()


# Importing spaCy takes seconds, which work on tree files alone should not pay.
when_imported("spacy", _register_extensions)
