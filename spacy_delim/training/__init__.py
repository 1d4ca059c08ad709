"""Making models: corpora, augmentation, the optimizer, checkpoints and reports."""
