"""Text from a small language model, in everyday genres of which little is openly licensed."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ..files import atomic_write
from .batches import reseed

_TOKENS, _TEMPERATURE = 160, 0.9
_FLOOR = 0.01  # no token is drawn that is so much less likely than the best
_UNPROMPTED = 0.15


def sample_text(
    name: str,
    prompts: Sequence[str],
    output: Path,
    *,
    n_parts: int,
    n_texts: int,
    gpu_id: int,
    log: Callable[[str], None],
) -> None:
    """Write the files NUMBER.txt that are missing. Each depends on its number alone."""
    from transformers import AutoModelForCausalLM, AutoTokenizer

    from ..ml.learning.tape import fast_dtype

    tokenizer: Any = AutoTokenizer.from_pretrained(name, padding_side="left")
    tokenizer.pad_token = tokenizer.eos_token
    model: Any = AutoModelForCausalLM.from_pretrained(name)
    model = model.to(gpu_id, fast_dtype("cuda")) if gpu_id >= 0 else model.to(fast_dtype("cpu"))
    settings = {"temperature": _TEMPERATURE, "min_p": _FLOOR, "top_k": 0, "max_length": _TOKENS}
    for part in range(n_parts):
        if (path := output / f"{part:04}.txt").exists():
            continue
        reseed("sample", part)
        chosen = [random.choice(prompts) * (random.random() > _UNPROMPTED) for _ in range(n_texts)]
        given = tokenizer(
            [tokenizer.eos_token + p for p in chosen], padding=True, return_tensors="pt"
        )
        ids = model.generate(
            given["input_ids"].to(model.device),
            attention_mask=given["attention_mask"].to(model.device),
            do_sample=True,
            pad_token_id=tokenizer.eos_token_id,
            **settings,
        )
        with atomic_write(path) as stream:
            for text in tokenizer.batch_decode(ids, skip_special_tokens=True):
                whole = text[: max(map(text.rfind, (". ", "? ", "! ", "\n"))) + 1]
                stream.writelines(f"{line}\n\n" for line in whole.splitlines() if line.strip())
        log(f"{path}: part {part + 1} of {n_parts}")
