"""A study as the page sees it. The page asks anew for whatever depends on a part that changed."""

from itertools import count
from typing import Any

from .studies import Study
from .uploads import READ, READING, WAITING, Note, Scope, Upload

_MAX_NOTES = 50  # of one file
_ticks = count()


def status(study: Study) -> dict[str, Any]:
    with study.lock:
        firsts: dict[str, Upload] = {}
        files = [
            {"number": number, **_file(own, study.scope, firsts.setdefault(own.digest, own))}
            for number, own in study.files.items()
        ]
        return {
            "tick": next(_ticks),  # answers may overtake each other
            "revision": study.revision,
            "edition": study.edition,
            "model": study.model,
            "models": list(study.models.parsers),
            "tuned": list(study.models.tuned),
            **study.scope._asdict(),
            "files": files,
            "is_reading": any(own["state"] in (WAITING, READING) for own in files),
            "essays": sum(own["essays"] for own in files),
            "words": sum(own["words"] for own in files),
            "revisions": {key: own.revision for key, own in study.histories.items()},
            "corrected": len(study.corrected()),
            "tuning": study.tuning and study.tuning.report,
        }


def _file(upload: Upload, scope: Scope, first: Upload) -> dict[str, Any]:
    """`first` is the first file with the same content."""
    reading = upload.reading
    essays = [held for held in reading.essays if reading.state == READ and held.within(scope)]
    notes = [own for own in reading.notes if not (own.unless and getattr(scope, own.unless))]
    if first is not upload and essays:
        notes.insert(0, Note(f"{upload.name}: it is a copy of {first.name}, and both count", True))
    if len(notes) > _MAX_NOTES:
        notes[_MAX_NOTES:] = [Note(f"and {len(notes) - _MAX_NOTES:,} more")]
    words = sum(held.n_words if scope.all_text else held.n_in_prose for held in essays)
    return {
        "name": upload.name,
        "state": reading.state,
        "form": upload.form,
        "text_field": upload.text_field,
        "is_table": any(held.essay.row is not None for held in reading.essays[:1])
        or any(own.is_error and repr(upload.text_field) in own.text for own in notes),
        "essays": len(essays),
        "words": reading.n_words if reading.state == READING else words,
        "notes": [{"text": own.text, "is_error": own.is_error} for own in notes],
    }
