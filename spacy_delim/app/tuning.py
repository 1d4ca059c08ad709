"""Tuning a model on the corrected trees, while the page goes on."""

import io
import threading
import traceback
import zipfile
from pathlib import Path
from typing import Any

from ..errors import DelimError
from ..extras import require
from ..trees.tree import Tree
from .models import Models
from .wording import for_page


class _CancelledError(Exception):
    pass


class Tuning:
    """`report` is replaced whole, so that a request never sees half of a change."""

    def __init__(self, models: Models, base: str, trees: list[Tree]) -> None:
        require("torch", "train", "Tuning")
        self.report: dict[str, Any] = {"state": "running", "base": base, "trees": len(trees)}
        self._models, self._is_cancelled = models, False
        arguments = trees, models.new_folder(), models.sources[base]
        self._thread = threading.Thread(target=self._run, args=arguments, daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self.report["state"] == "running"

    def cancel(self, wait: float = 0.0) -> None:
        self._is_cancelled = True
        self._thread.join(wait)

    def _tell(self, **facts: Any) -> None:
        self.report = self.report | facts

    def _log(self, line: str) -> None:
        if self._is_cancelled:
            raise _CancelledError
        self._tell(message=line)

    def _run(self, trees: list[Tree], folder: Path, base: str) -> None:
        try:
            from ..training.tuning import tune

            result = tune(trees, folder, base, log=self._log)
        except _CancelledError:
            self._tell(state="cancelled")
        except DelimError as error:
            self._tell(state="failed", message=for_page(error))
        except Exception:  # or the page would wait for ever
            traceback.print_exc()
            self._tell(state="failed", message="spacy-delim failed; its window says why.")
        else:
            if result.is_changed:
                self._models.add_tuned(folder)
            scores = {"before": result.before, "after": result.after, "held_out": result.held_out}
            self._tell(state="done", model=folder.name if result.is_changed else None, **scores)


def zipped(folder: Path) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for path in sorted(folder.rglob("*")):
            archive.write(path, path.relative_to(folder.parent))
    return data.getvalue()
