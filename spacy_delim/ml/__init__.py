"""Layers as they predict, and trained models as they are stored."""
