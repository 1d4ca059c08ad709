"""The requests that change a study. The answer to each is the study's new status."""

from ..errors import DelimError
from .asking import Asked
from .tuning import Tuning, zipped
from .uploads import Scope


def refresh(asked: Asked) -> None:
    """Only the status is wanted."""


def choose(asked: Asked) -> None:
    study = asked.study
    with study.lock:
        scope = Scope(*(bool(asked.get(name, now)) for name, now in study.scope._asdict().items()))
        study.choose(asked.get("model", study.model), scope)


def remove(asked: Asked) -> None:
    asked.study.remove(asked["numbers"])


def read_as(asked: Asked) -> None:
    asked.study.read_as(asked["number"], asked["form"], asked["text_field"].strip())


def stop(asked: Asked) -> None:
    asked.study.set_waiting(False)


def resume(asked: Asked) -> None:
    asked.study.set_waiting(True)


def tune(asked: Asked) -> None:
    study = asked.study
    with study.lock:
        if study.tuning and study.tuning.is_running:
            raise DelimError("A model is being tuned already.")
        trees = [draft.accepted().tree for draft in study.corrected().values()]
        study.tuning = Tuning(study.models, study.model, trees)


def stop_tuning(asked: Asked) -> None:
    if asked.study.tuning:
        asked.study.tuning.cancel()


def tuned_model(asked: Asked) -> bytes:
    return zipped(asked.study.models.tuned[asked["name"]])
