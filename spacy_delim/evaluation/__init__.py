"""Bracket scores and error analyses. Nothing here knows spaCy."""
