"""Choosing the device of a command that trains or teaches."""

from thinc.api import require_gpu

from ..errors import DelimError
from ..extras import require


def use_gpu(gpu_id: int) -> None:
    """Call before a model is made or loaded. Below 0, the CPU stays in use."""
    if gpu_id < 0:
        return
    require("torch", "gpu", "a GPU")
    import torch

    try:
        require_gpu(gpu_id)
    except ValueError as error:
        raise DelimError(
            f'{error} In the spacy-delim source folder, run pip install ".[gpu]"'
        ) from None
    torch.set_float32_matmul_precision("high")  # TensorFloat-32, where the GPU has it
