"""English as learners and hasty typists write it. A teacher reads it as it then stands."""

import re
from collections.abc import Sequence
from random import Random

_NOT_PROSE = re.compile(r"[{}\\|_^=<>#`\ufffd]|\* ?\*")
_HYPHENATED = re.compile(r"(?<=\w) - (?=\w)")
_SWAPS = {"is": "are", "are": "is", "has": "have", "have": "has", "was": "were", "does": "do"}
_SWAPS |= {"I": "i", "'s": "s", "n't": "nt"}
_EMOJI = [*map(chr, range(0x1F600, 0x1F650)), *"❤👍🔥🎉"]


def is_prose(words: Sequence[str]) -> bool:
    text = "".join(words)
    is_varied = len(words) > 1 and len(set(words)) > 0.35 * len(words)
    return (
        is_varied and 2 * sum(map(str.isalpha, text)) >= len(text) and not _NOT_PROSE.search(text)
    )


def roughened(words: Sequence[str], chance: Random) -> Sequence[str]:
    """Most sentences stay as they are."""
    is_question = words[-1] == "?"
    if "-" in words and chance.random() < 0.3:
        words = _HYPHENATED.sub("-", " ".join(words)).split(" ")
    if words[-1] in (".", "?", "!") and chance.random() < (0.15 if is_question else 0.05):
        words = words[:-1]
    if chance.random() < 0.004:
        words = [*words, chance.choice(_EMOJI)]
    for _ in range(chance.choices([0, 1, 2], [0.93, 0.05, 0.02])[0]):
        words = _slip(words, chance) or words
    if (case := chance.random()) < (0.12 if is_question else 0.04):
        return [word.upper() if case < 0.004 else word.lower() for word in words]
    return words


def _slip(words: Sequence[str], chance: Random) -> Sequence[str]:
    i, kind = chance.randrange(len(words)), chance.random()
    if kind < 0.2:
        return [w for w in words if w != ","]
    if kind < 0.4:
        return [
            w for j, w in enumerate(words) if not i // 2 <= j <= i or w not in ("a", "an", "the")
        ]
    if kind < 0.55:
        return [_SWAPS.get(w, w) if chance.random() < 0.6 else w for w in words]
    if kind < 0.7:
        return [re.sub(r"(?<=...[^s])s$", "", w) if chance.random() < 0.5 else w for w in words]
    if len(w := words[i]) > 3 and w.isalpha():
        k = chance.randrange(1, len(w))  # a letter is dropped, doubled or swapped
        w = (
            w[: k - 1]
            + chance.choice([w[k - 1], w[k - 1] * 2 + w[k], w[k] + w[k - 1]])
            + w[k + 1 :]
        )
    return [*words[:i], w, *words[i + 1 :]]
