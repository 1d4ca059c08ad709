"""What every transition system provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..errors import DelimError
from ..trees.tree import Tree


class Action(NamedTuple):
    kind: str
    label: str | None = None

    def __str__(self) -> str:
        return self.kind if self.label is None else f"{self.kind}({self.label})"


class Symbol(NamedTuple):
    """A stack item that is neither a word nor a tree: a delimiter, or a label that waits."""

    text: str
    is_label: bool = True

    def __str__(self) -> str:
        return self.text


@dataclass
class Configuration:
    """(σ, i, f) over a sentence. The stack holds words (str), Symbols and Trees."""

    words: Sequence[str]
    stack: list[Any] = field(default_factory=list)
    i: int = 0
    finished: bool = False
    depth: int = 0  # phrases that are open

    @property
    def words_left(self) -> int:
        return len(self.words) - self.i


class Move(NamedTuple):
    """One choice that a model scores. It stands for a run of actions whose rest is forced."""

    kind: int
    label: str | None = None
    arity: int = 0


class Machine(NamedTuple):
    """A system's compiled form, over moves. `state.py` gives the functions' signatures."""

    legal: Callable[..., None]
    apply: Callable[..., None]
    features: Callable[..., None]
    optimal: Callable[..., None]
    dynamic: bool  # whether `optimal` holds off the gold derivation too


class System(ABC):
    """A transition system: readable actions, and a compiled machine that must agree with them."""

    machine: Machine

    @abstractmethod
    def is_legal(self, config: Configuration, action: Action) -> bool:
        """Whether the action applies, and leaves a configuration that can be finished."""

    @abstractmethod
    def apply(self, config: Configuration, action: Action) -> None:
        """Change the configuration in place. The action must be legal."""

    @abstractmethod
    def oracle(self, tree: Tree) -> list[Action]:
        """The derivation of a tree."""

    @abstractmethod
    def moves(self, labels: Iterable[str]) -> list[Move]:
        """The moves that a model needs for these phrase labels."""

    def derive(self, words: Sequence[str], actions: Iterable[Action]) -> Iterator[Configuration]:
        """Apply the actions in turn, yielding the one, changing configuration after each."""
        config = Configuration(words)
        for step, action in enumerate(actions, 1):
            if config.finished or not self.is_legal(config, action):
                raise DelimError(f"action {step}, {action}, is not legal at word {config.i}")
            self.apply(config, action)
            yield config

    def build(self, words: Sequence[str], actions: Iterable[Action]) -> Tree:
        """The tree that a complete derivation gives."""
        configs = list(self.derive(words, actions))
        if not configs or not configs[-1].finished:
            raise DelimError("the derivation ends before Finish")
        return configs[-1].stack[0]
