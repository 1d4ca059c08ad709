"""Where spaCy's English tokenizer needs mending."""

import re
from collections.abc import Sequence
from itertools import compress
from typing import Any

# Words that often open a sentence, and that seldom end the name of a site, a file or a method.
_OPENERS = """
    a about after also although an and as at because before but each even finally first for he her
    his how however i if in it its many maybe most my now on one our people she since so some
    sometimes that the their then there these they this those today we what when where which while
    who why you your
""".split()
_RUN_ON = re.compile(
    rf"(?<=[A-Za-z][a-z])(?:\.(?=(?:{'|'.join(_OPENERS)})(?:['’]\w+)?$)|[!?]+(?=[A-Za-z]+(?:['’]\w+)?$))"
)


def split_run_ons(tokenizer: Any) -> None:
    """Cut English "dogs.they" and "dogs!They" in three. spaCy takes the first for an address."""
    prefixes = tokenizer.prefix_search.__self__
    tokenizer.prefix_search = re.compile(f"^``|{prefixes.pattern}").search  # one quote, as in Penn
    infixes, addresses = tokenizer.infix_finditer.__self__, tokenizer.url_match.__self__
    tokenizer.infix_finditer = re.compile(f"{infixes.pattern}|{_RUN_ON.pattern}").finditer
    run_on = rf"(?![A-Za-z]+{_RUN_ON.pattern})"
    tokenizer.url_match = re.compile(run_on + addresses.pattern.removeprefix("(?u)")).match


def run_ons(words: Sequence[str], gaps: Sequence[str]) -> list[int]:
    """Where a tokenizer has cut "dogs.they", it has already found a sentence's end."""
    return [
        i
        for i in compress(range(2, len(words)), map(".".__eq__, words[1:]))
        if not gaps[i] + gaps[i - 1] and words[i] in _OPENERS and words[i - 2].isalpha()
    ]
