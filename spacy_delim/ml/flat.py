"""Sentences and trees as a few flat arrays. A whole corpus has this form, and so has a batch."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, count
from typing import Any, NamedTuple

import numpy
from numpy import ndarray

from ..trees.parse import Parse


def starts_of(sizes: ndarray) -> ndarray:
    return sizes.cumsum() - sizes


def spread(starts: ndarray, sizes: ndarray) -> ndarray:
    """The numbers of all items of some runs, end to end."""
    return numpy.arange(sizes.sum()) + (starts - starts_of(sizes)).repeat(sizes)


@dataclass(frozen=True)
class Column:
    """Values that repeat, as numbers into a list of the distinct ones."""

    names: Sequence[Any]
    ids: ndarray
    # Shared by all columns that are taken from this one, so each name is described once.
    _tables: dict[Callable, ndarray] = field(default_factory=dict)

    @classmethod
    def of(cls, values: Iterable[Hashable]) -> "Column":
        values = list(values)
        numbers = dict(zip(dict.fromkeys(values), count()))
        return cls(list(numbers), numpy.fromiter(map(numbers.get, values), "int32", len(values)))

    @classmethod
    def join(cls, columns: Sequence["Column"]) -> "Column":
        merged = cls.of(chain.from_iterable(column.names for column in columns))
        starts = starts_of(numpy.array([len(column.names) for column in columns]))
        ids = [merged.ids[start:][column.ids] for start, column in zip(starts, columns)]
        return cls(merged.names, numpy.concatenate(ids))

    def __getitem__(self, rows: Any) -> "Column":
        return Column(self.names, self.ids[rows], self._tables)

    def tolist(self) -> list[Any]:
        return list(map(self.names.__getitem__, self.ids.tolist()))

    def numbered(self, numbers: Mapping[Any, int]) -> ndarray:
        """Each value's number in another scheme, or -1."""
        return numpy.array([numbers.get(name, -1) for name in self.names], "int32")[self.ids]

    def described(self, describe: Callable[[Any], bytes]) -> ndarray:
        """(values, n) for a function that gives the bytes of n int32."""
        if describe not in self._tables:
            table = numpy.frombuffer(b"".join(map(describe, self.names)), "int32")
            self._tables[describe] = table.reshape(len(self.names), -1)
        return self._tables[describe].take(self.ids, 0)


class Words(NamedTuple):
    """What an encoder reads: sentences that lie end to end. None is empty."""

    words: Column
    lengths: ndarray  # (sentences,) int64

    @classmethod
    def of(cls, sentences: Sequence[Sequence[str]]) -> "Words":
        lengths = numpy.fromiter(map(len, sentences), "int64", len(sentences))
        return cls(Column.of(chain.from_iterable(sentences)), lengths)


@dataclass(frozen=True)
class FlatTrees:
    """Labels keep their own names here, so the trees belong to no model."""

    lengths: ndarray  # (sentences,)
    n_phrases: ndarray  # (sentences,)
    annotated: Column  # (sentences,) the function tags whose absence says something, and -NONE-
    words: Column
    tags: Column  # (words,) None where it is not known
    labels: Column  # (phrases,) in post-order
    functions: Column  # (phrases,)
    traces: Column  # (phrases,)
    extents: ndarray  # (phrases, 2) start and end, in the sentence

    @classmethod
    def of(cls, trees: Iterable[tuple[Sequence[str], Parse, Iterable[str]]]) -> "FlatTrees":
        """From each sentence's words, its tree, and what `annotated` holds for it."""
        rows = list(trees)
        parses, words = [parse for _, parse, _ in rows], Words.of([own for own, _, _ in rows])
        brackets = [bracket for parse in parses for bracket in parse.brackets]
        return cls(
            words.lengths,
            numpy.array([len(parse.brackets) for parse in parses], "int64"),
            Column.of(tuple(sorted(annotated)) for _, _, annotated in rows),
            words.words,
            Column.of(tag for parse in parses for tag in parse.tags),
            Column.of(bracket[0] for bracket in brackets),
            Column.of(own for parse in parses for own in parse.each_phrases_functions),
            Column.of(own for parse in parses for own in parse.each_phrases_traces),
            numpy.array([bracket[1:] for bracket in brackets], "int32").reshape(-1, 2),
        )

    @classmethod
    def join(cls, parts: Sequence["FlatTrees"]) -> "FlatTrees":
        columns = ([getattr(part, name) for part in parts] for name in cls.__dataclass_fields__)
        return cls(
            *(Column.join(c) if isinstance(c[0], Column) else numpy.concatenate(c) for c in columns)  # type: ignore[arg-type]
        )

    @cached_property
    def starts(self) -> tuple[ndarray, ndarray]:
        """Each sentence's first word, and its first phrase."""
        return starts_of(self.lengths), starts_of(self.n_phrases)

    def take(self, numbers: ndarray) -> "FlatTrees":
        sizes = self.lengths[numbers], self.n_phrases[numbers]
        words, phrases = (spread(start[numbers], size) for start, size in zip(self.starts, sizes))
        return FlatTrees(
            *sizes,
            self.annotated[numbers],
            self.words[words],
            self.tags[words],
            self.labels[phrases],
            self.functions[phrases],
            self.traces[phrases],
            self.extents[phrases],
        )

    def __iter__(self) -> Iterator[tuple[list[str], Parse]]:
        columns = self.words, self.tags, self.functions, self.traces
        words, tags, functions, traces = (column.tolist() for column in columns)
        brackets = list(zip(self.labels.tolist(), *self.extents.T.tolist()))
        rows = zip(*(a.tolist() for a in (*self.starts, self.lengths, self.n_phrases)))
        for word, phrase, length, n_phrases in rows:
            own, phrases = slice(word, word + length), slice(phrase, phrase + n_phrases)
            tagged, marks = (each[phrases] * any(each[phrases]) for each in (functions, traces))
            yield words[own], Parse(length, tags[own], brackets[phrases], None, tagged, "", marks)
