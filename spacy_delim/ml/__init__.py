"""Thinc layers, registered architectures and the bundled weights."""
