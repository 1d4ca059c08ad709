"""Transition systems and the search that they share. Nothing here knows spaCy."""

from .systems import BUILT_IN, get_system

__all__ = ["BUILT_IN", "get_system"]
