"""Lines that say how far a training run has come."""

import time
from collections.abc import Callable
from datetime import timedelta

_FIRST_PAUSE, _PAUSE = 10.0, 60.0  # seconds between lines


class Progress:
    def __init__(self, step: int, n_steps: int, log: Callable[[str], None]) -> None:
        self._step, self._n_steps, self._log = step, n_steps, log
        # The first step pays for loading and compiling, so rates count from its end.
        self._first_step, self._started = step + 1, 0.0
        self._n_words = 0
        self._losses: list[float] = []
        self._due = self._ended = 0.0

    def add(self, step: int, loss: float, n_words: int) -> None:
        now = time.monotonic()
        if step == self._first_step:
            self._started, self._due = now, now + _FIRST_PAUSE
        elif now >= self._due and self._step > self._first_step:
            self.report()
        self._step = step
        self._n_words += n_words * (step > self._first_step)
        self._losses.append(loss)
        self._ended = now

    def report(self, dev_score: float | None = None) -> None:
        parts = [f"step {self._step}/{self._n_steps}"]
        if self._losses:
            parts.append(f"loss {sum(self._losses) / len(self._losses):.4f}")
        if dev_score is not None:
            parts.append(f"dev {dev_score * 100:.2f}")
        if elapsed := self._ended - self._started:
            left = elapsed / (self._step - self._first_step) * (self._n_steps - self._step)
            parts += [
                f"{self._n_words / elapsed:.0f} words/s",
                f"{timedelta(seconds=int(left))} left",
            ]
        self._log("  ".join(parts))
        self._losses, self._due = [], time.monotonic() + _PAUSE
