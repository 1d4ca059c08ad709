"""Patterns, complexity measures and pages. Docs are reached through their extensions alone."""
