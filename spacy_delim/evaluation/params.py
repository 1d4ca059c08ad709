"""EVALB's parameter files."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from ..errors import InputError
from ..files import Source
from ..lines import checked_lines, read_lines


@dataclass(frozen=True)
class Params:
    labeled: bool = True
    cutoff: int = 40
    deleted: frozenset[str] = frozenset()  # a tag here deletes its word too
    deleted_for_length: frozenset[str] = frozenset()
    quotes: frozenset[str] = frozenset()  # the tags that a parser may confuse on a quote mark
    # Pairs, in both orders. As in EVALB, equality is not transitive.
    equal_labels: frozenset[tuple[str, str]] = field(default_factory=frozenset)
    equal_words: frozenset[tuple[str, str]] = field(default_factory=frozenset)

    def same_label(self, a: str, b: str) -> bool:
        return a == b or (a, b) in self.equal_labels

    def same_word(self, a: str, b: str) -> bool:
        return a == b or (a, b) in self.equal_words


COLLINS = Params(
    deleted=frozenset({"TOP", "-NONE-", ",", ":", "``", "''", "."}),
    deleted_for_length=frozenset({"-NONE-"}),
    equal_labels=frozenset({("ADVP", "PRT"), ("PRT", "ADVP")}),
)

_N_VALUES = {
    "DEBUG": 1,
    "MAX_ERROR": 1,
    "CUTOFF_LEN": 1,
    "LABELED": 1,
    "DELETE_LABEL": 1,
    "DELETE_LABEL_FOR_LENGTH": 1,
    "QUOTE_LABEL": 1,
    "EQ_LABEL": 2,
    "EQ_WORD": 2,
}


def params_ignoring(params: Params, labels: Iterable[str]) -> Params:
    return replace(params, deleted=params.deleted.union(labels))


def read_params(path: str | None) -> Params:
    """The parameters in a file, or those of COLLINS.prm. DEBUG and MAX_ERROR have no effect."""
    if path is None:
        return COLLINS
    found: dict[str, list[list[str]]] = {key: [] for key in _N_VALUES}
    for number, line in enumerate(checked_lines(read_lines(Source.of(path)), path, None), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        key, *values = line.split()
        if key not in _N_VALUES:
            raise InputError(path, number, f"unsupported key {key}; use {', '.join(_N_VALUES)}")
        if len(values) != _N_VALUES[key]:
            raise InputError(
                path, number, f"{key} takes {_N_VALUES[key]}, not {len(values)} values"
            )
        if key in ("CUTOFF_LEN", "LABELED") and not values[0].isdecimal():
            raise InputError(path, number, f"{key} takes a number, not {values[0]!r}")
        found[key].append(values)

    def pairs(key: str) -> frozenset[tuple[str, str]]:
        return frozenset(pair for a, b in found[key] for pair in ((a, b), (b, a)))

    return Params(
        labeled=bool(int(found["LABELED"][-1][0])) if found["LABELED"] else True,
        cutoff=int(found["CUTOFF_LEN"][-1][0]) if found["CUTOFF_LEN"] else 40,
        deleted=frozenset(label for [label] in found["DELETE_LABEL"]),
        deleted_for_length=frozenset(label for [label] in found["DELETE_LABEL_FOR_LENGTH"]),
        quotes=frozenset(label for [label] in found["QUOTE_LABEL"]),
        equal_labels=pairs("EQ_LABEL"),
        equal_words=pairs("EQ_WORD"),
    )
