"""A user's own patterns and ratios, one to a line: `name = pattern`, or `name = count / count`."""

import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from ..errors import InputError, PatternError

_LINE = re.compile(r"\s*([^\s=:]+)\s*[=:\t]\s*(\S.*?)\s*")
_RATIO = re.compile(r"([\w-]+)\s*/\s*([\w-]+)")


class Named(NamedTuple):
    patterns: dict[str, Any]
    ratios: dict[str, tuple[str, str]]


def read_named(
    lines: Iterable[str], source: str, built_in: Iterable[str], make: Callable[[str], Any]
) -> Named:
    """Ratios may use the `built_in` counts. `make` gives a Pattern."""
    named, known = Named({}, {}), set(built_in)
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        if not (found := _LINE.fullmatch(line)):
            raise InputError(source, number, "expected a name, then =, then a pattern or a ratio")
        name, text = found.groups()
        if name in known or name in named.ratios:
            raise InputError(source, number, f"the name {name} is taken")
        if ratio := _RATIO.fullmatch(text):
            for unknown in set(ratio.groups()) - known:
                raise InputError(source, number, f"no count before this line is called {unknown}")
            named.ratios[name] = ratio[1], ratio[2]
            continue
        try:
            named.patterns[name] = make(text)
        except PatternError as error:
            raise InputError(source, number, str(error)) from None
        known.add(name)
    if not any(named):
        raise InputError(source, None, "the file holds no pattern")
    return named
