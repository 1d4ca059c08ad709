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
    arity: int = 0

    def __str__(self) -> str:
        if self.arity:
            return f"{self.kind}-{self.label}#{self.arity}"
        return self.kind if self.label is None else f"{self.kind}({self.label})"


SHIFT = Action("Shift")
REDUCE = Action("Reduce")
FINISH = Action("Finish")
Phrase = tuple[str, int]  # a label and a number of children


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

    def shift(self) -> None:
        self.stack.append(self.words[self.i])
        self.i += 1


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
    # A dynamic oracle. Without one, training follows `System.gold_moves`.
    optimal: Callable[..., None] | None = None
    constrain: Callable[..., None] | None = None  # without this, a system takes no constraints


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
    def moves(self, phrases: Iterable[Phrase]) -> list[Move]:
        """The moves that a model needs to build such phrases. Repeats do no harm."""

    def gold_moves(self, tree: Tree) -> list[Move]:
        """The derivation of a tree in the machine's moves, which leave tags to the tagger."""
        raise NotImplementedError("a system needs either gold_moves or a dynamic oracle")

    @staticmethod
    def without_tags(actions: Sequence[Action]) -> list[Action]:
        """For a system in which the one action after each Shift tags the word."""
        return [action for before, action in zip([None, *actions], actions) if before != SHIFT]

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
