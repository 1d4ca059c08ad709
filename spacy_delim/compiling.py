"""Compiling with Numba, under a cache that notices a change to any compiled source.

Numba's own cache checks only a function's own file, yet builds in what it uses from other files.
It also passes over a folder that is warm but read-only, as in a container's image.
"""

import hashlib
import logging
import math
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
import numpy
from numba.core import caching
from numba.core.runtime import rtsys
from numba.misc.appdirs import user_cache_dir

_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    # Reordering sums lets them vectorize. Full fastmath would assume away the infinities we use.
    "fastmath": {"reassoc", "contract"},
}
_CACHE_LINE = 64
_PACKAGE = Path(__file__).parent
# All that compiled code may call or take a constant from.
SOURCES = ("compiling.py", "transitions/**/*.py", "ml/*_kernels.py")


@cache
def _cache_folder() -> Path:
    """The first folder that holds code for these very sources, or else the first that can."""
    files = sorted(file for pattern in SOURCES for file in _PACKAGE.glob(pattern))
    versions = f"{numba.__version__} {sys.version_info[:2]}".encode()
    digest = hashlib.sha256(b"\0".join([versions, *map(Path.read_bytes, files)])).hexdigest()
    roots = [_PACKAGE / "__pycache__", Path(user_cache_dir("numba", appauthor=False))]
    if chosen := numba.config.CACHE_DIR:
        roots = [Path(chosen), *roots]
    folders = [root / f"spacy-delim-{digest[:16]}" for root in roots]
    for folder in [*filter(os.path.isdir, folders[:1] if chosen else folders), *folders]:
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            return folder
    return folders[0]


@cache
def _announce() -> None:
    folder = _cache_folder()
    outcome = (
        "This is done once."
        if os.access(folder, os.W_OK)
        else f"It cannot be kept in {folder}, so this happens at every start: set NUMBA_CACHE_DIR "
        "to a writable folder."
    )
    logging.getLogger("spacy_delim").warning(f"spacy-delim is compiling its parser. {outcome}")


class _Locator(caching._CacheLocator):
    def __init__(self, function: Any, file: str) -> None:
        self._line, self._py_file = function.__code__.co_firstlineno, file

    @classmethod
    def from_function(cls, function: Any, file: str) -> "_Locator | None":
        return cls(function, file) if os.path.isfile(file) else None

    def get_cache_path(self) -> str:
        return str(_cache_folder())

    def get_source_stamp(self) -> bytes:
        """For a user's own system. An image's layers may not keep the times of files."""
        return hashlib.sha256(Path(self._py_file).read_bytes()).digest()

    def get_disambiguator(self) -> str:
        return str(self._line)


class _Store(caching.CompileResultCacheImpl):
    _locator_classes = [_Locator]


class _Cache(caching.FunctionCache):
    _impl_class = _Store

    def load_overload(self, signature: Any, context: Any) -> Any:
        found = None
        # Numba would first load all that its compiler knows, though code that is kept needs none.
        rtsys.initialize(context)
        with suppress(OSError):  # as when the folder could not be made
            found = self._load_overload(signature, context)
        if found is None:
            _announce()
        return found

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(OSError):  # `_announce` has said so
            super().save_overload(signature, result)


def compiled(function: Callable[..., Any], **options: Any) -> Any:
    """Compile on first use, without the GIL, and cache the result on disk where that is allowed."""
    dispatcher = numba.njit(**_OPTIONS, **options)(function)
    with suppress(RuntimeError):  # the function has no file
        dispatcher._cache = _Cache(function)
    return dispatcher


# These two make no arrays, and so count no references. Every wrapper costs time to compile, too.
kernel = partial(compiled, _nrt=False, no_cfunc_wrapper=True)  # for Python to call
internal = numba.njit(_nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)


def aligned(*shape: int, dtype: str = "float32") -> numpy.ndarray:
    """An empty array of four-byte items on a cache line's edge, so that no vector straddles two."""
    memory = numpy.empty(4 * math.prod(shape) + _CACHE_LINE, "uint8")
    return numpy.ndarray(shape, dtype, memory, -memory.__array_interface__["data"][0] % _CACHE_LINE)
