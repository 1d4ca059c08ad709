"""The layers of `ml` as they learn, in PyTorch. Each file has a namesake there."""
