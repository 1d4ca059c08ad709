"""JSON whose numbers come back out as they went in, to the digit."""

import json
import re
from decimal import Decimal
from typing import Any

MAX_NESTING = 100
_NOT_IN_LINE = re.compile("[\x85\u2028\u2029\ud800-\udfff]")


class Number(Decimal):
    """A number that an int or a float would change."""

    text: str

    def __new__(cls, text: str) -> "Number":
        number = super().__new__(cls, text)
        number.text = text
        return number

    def __str__(self) -> str:
        return self.text

    def __reduce__(self) -> tuple[Any, ...]:
        return Number, (self.text,)


def _number(kind: type) -> Any:
    return lambda text: (
        value if len(text) < 19 and repr(value := kind(text)) == text else Number(text)
    )


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        keys = [key for key, _ in pairs]
        raise ValueError(f"the key {next(k for k in keys if keys.count(k) > 1)!r} stands twice")
    return fields


def loads(line: str) -> Any:
    """NaN and Infinity, which are no JSON, become None."""
    return json.loads(
        line,
        parse_float=_number(float),
        parse_int=_number(int),
        parse_constant=lambda text: None,
        object_pairs_hook=_object,
    )


def check_nesting(fields: dict[str, Any]) -> None:
    level: list[Any] = [fields]
    for _ in range(MAX_NESTING):
        inner = (v for x in level for v in (x.values() if isinstance(x, dict) else x))
        level = [value for value in inner if isinstance(value, (dict, list))]
        if not level:
            return
    raise ValueError(f"the record is nested more than {MAX_NESTING} levels deep")


def _dumps(value: Any) -> str:
    try:
        return json.dumps(value, ensure_ascii=False)
    except TypeError:
        if isinstance(value, dict):
            return "{" + ", ".join(f"{_dumps(k)}: {_dumps(v)}" for k, v in value.items()) + "}"
        return f"[{', '.join(map(_dumps, value))}]" if isinstance(value, list) else str(value)


def json_line(record: Any) -> str:
    """JSON that is one line to every reader, and that UTF-8 can encode."""
    text = _dumps(record)
    return text if text.isascii() else _NOT_IN_LINE.sub(lambda m: json.dumps(m[0])[1:-1], text)


def plain(value: Any) -> Any:
    """Without Numbers: each is an int or a float if that is equal to it, and else its text."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, Number):
        if value.text.lstrip("-").isdecimal() and -(2**63) <= value < 2**64:
            return int(value)
        return float(value) if Decimal(repr(float(value))) == value else value.text
    return list(map(plain, value)) if isinstance(value, list) else value
