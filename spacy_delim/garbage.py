"""Python's garbage collector, in processes of our own."""

import gc


def collect_less_often() -> None:
    """Trees are many small objects, and make no cycles to collect."""
    gc.set_threshold(100_000)
