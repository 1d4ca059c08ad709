"""The documented name of `systems.top_down`."""

from .systems.top_down import TopDownSystem, apply, legal

__all__ = ["TopDownSystem", "apply", "legal"]
