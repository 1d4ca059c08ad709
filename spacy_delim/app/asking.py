"""A request from the page, as the functions that answer it see it."""

import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

from .studies import StaleError, Studied, Study

T = TypeVar("T")


@dataclass
class Asked:
    study: Study
    values: dict[str, Any]
    abandoned: threading.Event = field(default_factory=threading.Event)

    def __getitem__(self, name: str) -> Any:
        return self.values[name]

    def get(self, name: str, default: Any = None) -> Any:
        return self.values.get(name, default)

    def essays(self) -> list[Studied]:
        """As of the revision that the page shows, or else not at all."""
        return self.study.essays(self["revision"])

    def while_wanted(self, items: Iterable[T]) -> Iterator[T]:
        """The page drops a request once it has made the next, and the work then stops too."""
        for item in items:
            if self.abandoned.is_set():
                raise StaleError
            yield item

    def remembered(self, kind: str, question: Any, make: Callable[[], T]) -> T:
        """So that a table's next page and its download come from the very table that is shown."""
        known = self.study.results.get(kind)
        if known is None or known[0] != question:
            known = self.study.results[kind] = question, make()
        return known[1]
