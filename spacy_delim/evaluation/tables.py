"""Markdown tables for reports."""

from collections.abc import Mapping
from typing import Any


def markdown_table(corner: str, rows: Mapping[str, Mapping[str, Any]]) -> str:
    def cell(value: Any) -> str:
        if isinstance(value, float):
            return f"{value:.3f}" if 0 < abs(value) < 0.1 else f"{value:.2f}"
        return f"{value:,}" if isinstance(value, int) else str(value).replace("|", r"\|")

    columns = list(dict.fromkeys(column for row in rows.values() for column in row))
    lines = [
        [corner, *(column.replace("_", " ") for column in columns)],
        ["---", *["--:"] * len(columns)],
        *([name, *(row.get(column, "") for column in columns)] for name, row in rows.items()),
    ]
    return "\n".join(f"| {' | '.join(map(cell, line))} |" for line in lines)
