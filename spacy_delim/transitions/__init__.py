"""Transition systems, one to a file, and the search that they share. Nothing here knows spaCy."""

from functools import cache
from importlib import import_module

import catalogue

from ..errors import DelimError
from .system import System

systems = catalogue.create("spacy_delim", "systems", entry_points=True)

# Imported on request, because a system's file brings in Numba.
BUILT_IN = ("delimiter", "delimiter-factored", "arity", "binary", "top-down", "in-order")


def get_system(name: str = "delimiter") -> System:
    """The transition system registered under this name."""
    if name in BUILT_IN:
        return _built_in(name)
    if name not in systems:
        known = ", ".join(sorted({*BUILT_IN, *systems.get_all()}))
        raise DelimError(f"unknown transition system {name!r}; choose from {known}")
    return systems.get(name)()


@cache
def _built_in(name: str) -> System:
    """Cached, because each lookup in the registry scans the installed entry points."""
    import_module(f".{name.replace('-', '_')}", __name__)
    return systems.get(name)()
