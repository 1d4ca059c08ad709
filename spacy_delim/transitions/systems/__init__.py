"""The registry of transition systems. Each built-in one has a file here."""

from functools import cache
from importlib import import_module

import catalogue

from ...errors import DelimError
from ..system import System

_registry = catalogue.create("spacy_delim", "systems", entry_points=True)
register, get, get_all = _registry.register, _registry.get, _registry.get_all

# Imported on request, because a system's file brings in Numba.
BUILT_IN = ("delimiter", "delimiter-factored", "arity", "binary", "top-down", "in-order")


def get_system(name: str = "delimiter") -> System:
    """The transition system registered under this name."""
    if name in BUILT_IN:
        return _built_in(name)
    if name not in _registry:
        known = ", ".join(sorted({*BUILT_IN, *get_all()}))
        raise DelimError(f"unknown transition system {name!r}; choose from {known}")
    return get(name)()


@cache
def _built_in(name: str) -> System:
    """Cached, because each lookup in the registry scans the installed entry points."""
    import_module(f".{name.replace('-', '_')}", __name__)
    return get(name)()
