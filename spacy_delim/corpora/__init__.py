"""Treebanks, raw text and augmentation, for training."""
