"""Machines reach compiled loops as function pointers, so one cached loop serves every system."""

import warnings
from functools import cache
from typing import Any

from numba import types
from numba.core.errors import NumbaExperimentalFeatureWarning

from .state import APPLY, FEATURES, LEGAL
from .system import Machine

warnings.filterwarnings("ignore", category=NumbaExperimentalFeatureWarning, module="spacy_delim")


class _Pointer(types.WrapperAddressProtocol):
    """A compiled function whose address is looked up once, not at every call."""

    def __init__(self, function: Any, kind: Any) -> None:
        self._function, self._numba_type_, self._address = function, kind, 0

    def __wrapper_address__(self) -> int:
        if not self._address:
            result = self._function.get_compile_result(self.signature())
            self._address = types.CompileResultWAP(result).address
        return self._address

    def signature(self) -> Any:
        return self._numba_type_.signature


@cache
def pointer(function: Any, kind: Any) -> Any:
    return _Pointer(function, kind)


def pointers(machine: Machine) -> tuple[Any, ...]:
    return tuple(map(pointer, machine[:3], (LEGAL, APPLY, FEATURES)))
