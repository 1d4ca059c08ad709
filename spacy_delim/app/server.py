"""The local page's requests, and the functions that answer them."""

import asyncio
import json
import mimetypes
import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from ..drawing import pages
from ..english.complexity import COUNTS
from ..errors import DelimError, PatternError
from ..inputs.exact_json import json_line
from ..pipeline.loading import parser_of
from ..trees.glossary import explain, foreign_labels
from . import commands, figures, sentences, tables
from .asking import Asked
from .guard import Guard
from .models import Models
from .status import status
from .studies import StaleError, Study
from .uploads import MAX_UNPACKED, MAX_UPLOAD, MAX_WORDS, Upload
from .wording import for_page

_STATIC = Path(__file__).with_name("static")
# Windows's registry may give others, and the browser would then refuse the page's files.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".html": "text/html"}
_SECONDS_TO_STOP = 5  # for a run of tuning, before its folder goes
_QUESTIONS = (
    *(sentences.parse, sentences.least_certain, sentences.corrections, sentences.corrected_trees),
    *(figures.figure, figures.readings, figures.derivation, figures.triangles, figures.picture),
    *(tables.table, tables.table_file, tables.plot, tables.treebank, commands.tuned_model),
)
_COMMANDS = (
    *(commands.refresh, commands.choose, commands.remove, commands.read_as, commands.stop),
    *(commands.resume, commands.tune, commands.stop_tuning, sentences.correct),
)


class Page:
    """Each browser has one study, which its tabs share and which lasts as long as the server."""

    def __init__(self, model: str, beam_width: int | None) -> None:
        self._models = Models(model, beam_width)
        self._studies: dict[str, Study] = {}

    def warm_up(self) -> None:
        sentences.parse(Asked(Study(self._models), {"model": self._models.first, "text": "Ready."}))

    def close(self) -> None:
        for study in self._studies.values():
            if study.tuning:
                study.tuning.cancel(wait=_SECONDS_TO_STOP)
        self._models.close()

    def study(self, request: Request) -> Study:
        if (key := request.query_params["study"]) not in self._studies:
            raise DelimError("spacy-delim was restarted, and holds none of this. Reload the page.")
        return self._studies[key]

    async def start(self, request: Request) -> Response:
        if (key := json.loads(await _body(request)).get("study")) not in self._studies:
            self._studies[key := secrets.token_urlsafe()] = Study(self._models)
        study = self._studies[key]
        limits = {"upload": MAX_UPLOAD, "unpacked": MAX_UNPACKED, "words": MAX_WORDS}
        facts = {"limits": limits, "counts": COUNTS, "page_rows": tables.PAGE_ROWS}
        return _response({"study": key, "status": status(study), "view": study.view, **facts})

    async def view(self, request: Request) -> Response:
        study, view = self.study(request), json.loads(await _body(request))
        if view["time"] >= study.view.get("time", 0):  # requests may overtake each other
            study.view = view
        return _response(None)

    async def upload(self, request: Request) -> Response:
        study, asked, data = self.study(request), request.query_params, await _body(request)
        upload = Upload(asked["name"], data, asked["text_field"])
        return _response({"is_new": await run_in_threadpool(study.add, upload)})


def labels(asked: Asked) -> dict[str, Any]:
    """The model's, with their meanings."""
    models = asked.study.models
    with models.turn():
        parser = parser_of(models.parsers[asked["model"]].nlp)
    known = {"phrases": parser.labels, "tags": parser.tags}
    is_penn = not foreign_labels(parser.labels + parser.tags)
    return {
        kind: {name: explain(name) if is_penn else None for name in sorted(own)}
        for kind, own in known.items()
    }


async def _body(request: Request) -> bytes:
    """In memory. A framework's reader of forms would spool a large one to disk."""
    data = bytearray()
    async for block in request.stream():
        data += block
        if len(data) > MAX_UPLOAD:
            name = request.query_params.get("name", "The request")
            raise DelimError(f"{name}: it is larger than {MAX_UPLOAD // 10**6} MB")
    return bytes(data)


def _response(result: Any, code: int = 200) -> Response:
    if isinstance(result, bytes):
        return Response(result, media_type="application/octet-stream")
    return Response(json_line(result), code, media_type="application/json")


def _route(page: Page, answer: Callable[[Asked], Any]) -> Route:
    def work(asked: Asked) -> Response:
        result = answer(asked)
        return _response(status(asked.study) if answer in _COMMANDS else result)

    async def endpoint(request: Request) -> Response:
        asked = Asked(page.study(request), json.loads(await _body(request)))
        # With the body read, all that can still arrive is word that the page has hung up.
        watch = asyncio.ensure_future(request.receive())
        watch.add_done_callback(lambda _: asked.abandoned.set())
        try:
            return await run_in_threadpool(work, asked)
        finally:
            watch.cancel()

    return Route(f"/api/{answer.__name__}", endpoint, methods=["POST"])


def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, PatternError):
        return _response({"error": error.args[2], "column": error.column}, 400)
    cause = for_page(error) if isinstance(error, DelimError) else "The request is malformed."
    return _response({"error": cause, "is_stale": isinstance(error, StaleError)}, 400)


def make_app(page: Page) -> Starlette:
    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        yield
        page.close()

    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    own = (page.start, page.view, page.upload)
    return Starlette(
        routes=[
            Route("/", lambda request: FileResponse(_STATIC / "index.html")),
            *(Route(f"/api/{answer.__name__}", answer, methods=["POST"]) for answer in own),
            *(_route(page, answer) for answer in (*_QUESTIONS, labels, *_COMMANDS)),
            Mount("/drawing", StaticFiles(directory=pages.STATIC)),
            Mount("/static", StaticFiles(directory=_STATIC)),
        ],
        middleware=[Middleware(Guard)],
        exception_handlers=dict.fromkeys([ValueError, LookupError, ClientDisconnect], _refusal),
        lifespan=lifespan,
    )
