"""A pool of processes that leaves nothing running."""

import multiprocessing
import os
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager

from .errors import DelimError
from .garbage import collect_less_often

RESUME = "run the same command again to go on"


def _start_worker() -> None:
    """After a kill -9 of the command, its workers would otherwise wait for ever."""

    def watch() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    collect_less_often()
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def process_pool(workers: int) -> Iterator[ProcessPoolExecutor]:
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
    try:
        yield pool
    except BrokenProcessPool:
        raise DelimError(f"a worker was killed, perhaps for lack of memory; {RESUME}") from None
    finally:
        pool.shutdown(cancel_futures=True)
