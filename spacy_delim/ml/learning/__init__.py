"""All of a model that needs PyTorch. Nothing imports it until it is to learn, or is on a GPU."""
