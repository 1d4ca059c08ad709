"""Where shards are parsed: in this process, in a pool of processes, or on a Ray cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..errors import DelimError
from ..processes import RESUME, process_pool
from .ray_session import ray_session
from .records import Shard
from .worker import Job, Result, process_shard

Results = Iterator[tuple[Shard, Result]]
_RETRIES = 5  # of a shard whose Ray worker died


def _in_order(
    shards: Iterable[Shard],
    submit: Callable[[Shard], Any],
    wait: Callable[[Any], Result],
    workers: Callable[[], int],
) -> Results:
    """Keep every worker busy, with only a few shards in memory."""
    under_way: deque[tuple[Shard, Any]] = deque()
    for shard in shards:
        under_way.append((shard, submit(shard)))
        while len(under_way) >= 2 * workers():
            oldest, handle = under_way.popleft()
            yield oldest, wait(handle)
    yield from ((shard, wait(handle)) for shard, handle in under_way)


def run_here(job: Job, shards: Iterable[Shard]) -> Results:
    return ((shard, process_shard(job, shard)) for shard in shards)


def run_in_pool(job: Job, shards: Iterable[Shard], workers: int) -> Results:
    with process_pool(workers) as pool:
        yield from _in_order(
            shards,
            lambda s: pool.submit(process_shard, job, s),
            lambda f: f.result(),
            lambda: workers,
        )


def run_on_ray(job: Job, shards: Iterable[Shard], address: str, workers: int | None) -> Results:
    with ray_session(address, workers) as ray:
        # Ray reuses a worker's process from task to task, and with it the loaded model.
        task = ray.remote(num_cpus=1, max_retries=_RETRIES)(process_shard)

        def cores() -> int:
            return workers or max(int(ray.cluster_resources().get("CPU", 1)), 1)

        try:
            yield from _in_order(shards, lambda shard: task.remote(job, shard), ray.get, cores)
        except ray.exceptions.RayError as error:
            raise DelimError(f"Ray failed: {getattr(error, 'cause', error)}; {RESUME}") from None
