"""Compiling with Numba, under a cache that notices a change to any compiled source."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache

# Reordering sums lets them vectorize. Full fastmath would also assume away the infinities we use.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract"}}
_PACKAGE = Path(__file__).parent
# All that compiled code may call or take a constant from.
SOURCES = ("compiling.py", "transitions/**/*.py", "ml/*_kernels.py")


@cache
def _digest_of_sources() -> str:
    files = sorted(file for pattern in SOURCES for file in _PACKAGE.glob(pattern))
    return hashlib.sha256(b"\0".join(map(Path.read_bytes, files))).hexdigest()


class _Cache(FunctionCache):
    """Numba checks a function's own file only, yet builds in what it uses from other files."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        index = self._cache_file
        index._source_stamp = (index._source_stamp, _digest_of_sources())


def compiled(function: Callable[..., Any]) -> Any:
    """Compile on first use, without the GIL, and cache the result on disk where that is allowed."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # no folder is writable
        dispatcher._cache = _Cache(function)
    return dispatcher
