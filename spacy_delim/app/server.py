"""The local page's requests."""

import io
import json
import mimetypes
import secrets
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from ..collection.parsing import TextParser
from ..collection.study import UNSURE
from ..drawing import pages
from ..drawing.printing import write_picture
from ..english.complexity import COUNTS
from ..errors import DelimError, PatternError
from ..inputs.essays import Essay, Sentence
from ..inputs.exact_json import json_line
from ..ml.bundled import bundled_names
from ..pipeline.loading import parser_of
from ..query.pattern import Pattern
from ..transitions import get_system
from ..trees.layout import Style, lay_out
from ..trees.tree import Tree
from .guard import Guard
from .studies import MAX_UNPACKED, MAX_UPLOAD, MAX_WORDS, Study

_STATIC = Path(__file__).with_name("static")
# Windows's registry may give others, and the browser would then refuse the page's files.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".html": "text/html"}
_MAX_TYPED = 10_000  # characters
_MAX_STUDIES = 3
_MAX_SHOWN = 2000  # rows; a download has them all
_DOUBTFUL_BELOW = 0.6
_BATCH_CHARACTERS = 5000  # small, so that progress shows and cancelling is quick


class Page:
    def __init__(self, model: str, beam_width: int | None) -> None:
        names = dict.fromkeys([model, *bundled_names()])
        self._parsers = {name: TextParser(name, beam_width) for name in names}
        for parser in self._parsers.values():
            parser.batch_characters = _BATCH_CHARACTERS
        self._studies: dict[str, Study] = {}
        self._lock = threading.Lock()  # a spaCy pipeline serves one thread at a time

    def warm_up(self) -> None:
        self.parse({"model": next(iter(self._parsers)), "text": "Ready."})

    def start(self, asked: dict[str, Any]) -> dict[str, Any]:
        self._studies[key := secrets.token_urlsafe()] = Study()
        for stale in list(self._studies)[:-_MAX_STUDIES]:
            del self._studies[stale]
        limits = {"upload": MAX_UPLOAD, "unpacked": MAX_UNPACKED, "words": MAX_WORDS}
        return {"study": key, "models": list(self._parsers), "counts": [*COUNTS, UNSURE], **limits}

    def end(self, asked: dict[str, Any]) -> dict[str, Any]:
        self._studies.pop(asked["study"], None)
        return {}

    def parse(self, asked: dict[str, Any]) -> list[dict[str, Any]]:
        if len(asked["text"]) > _MAX_TYPED:
            raise DelimError(
                f"Type at most {_MAX_TYPED:,} characters here; longer texts are essays."
            )
        with self._lock:
            essays = self._parsers[asked["model"]].parse([Essay("").with_text(asked["text"])])
            found = [s for essay in essays for s in essay.sentences]  # type: ignore[union-attr]
        return [
            {"html": _section(s.tree, _place(s), asked), "tree": s.tree.to_dict(traces=True)}
            for s in found
            if s.tree is not None
        ]

    def alternatives(self, asked: dict[str, Any]) -> list[str]:
        from spacy.tokens import Doc

        with self._lock:
            nlp = self._parsers[asked["model"]].nlp
            found = parser_of(nlp).k_best(Doc(nlp.vocab, Tree.from_dict(asked["tree"]).words), 4)
        return [
            _section(tree, f"Reading {n}, with a probability of {p:.0%}", asked)
            for n, (tree, p) in enumerate(found, 1)
        ]

    def derivation(self, asked: dict[str, Any]) -> list[str]:
        figure, system = pages.Figure(Tree.from_dict(asked["tree"]), ""), get_system()
        return [pages.legend(system), pages.derivation_section(figure, system)]

    def picture(self, asked: dict[str, Any]) -> Response:
        tree, stream = Tree.from_dict(asked["tree"]), io.BytesIO()
        with self._lock:  # and so does Matplotlib
            kind = "png" if asked["format"] == "png" else "pdf"
            write_picture(lay_out(tree, (), _style(tree, asked)), stream, kind)
        return Response(stream.getvalue(), media_type="application/octet-stream")

    def table(self, asked: dict[str, Any]) -> Any:
        table = self._study(asked["study"]).table(asked["kind"], asked)
        if asked.get("format") == "xlsx":
            return Response(table.xlsx(), media_type="application/octet-stream")
        if asked.get("format") == "csv":
            table.write_csv(stream := io.StringIO())
            return Response(
                "\ufeff" + stream.getvalue(), media_type="text/csv"
            )  # the mark is for Excel
        header, *rows = table.rows()
        return {"header": header, "rows": rows[:_MAX_SHOWN], "total": len(rows)}

    async def upload(self, request: Request) -> Response:
        asked, data = request.query_params, await _body(request)
        study, parser = self._study(asked["study"]), self._parsers[asked["model"]]
        reports = study.add(
            asked["name"], data, parser, asked["text_field"], any_language="any_language" in asked
        )

        def lines() -> Iterator[str]:
            while True:
                with self._lock:
                    report = _next_report(reports, asked["name"])
                if report is None:
                    return
                yield json_line(report) + "\n"

        return StreamingResponse(lines(), media_type="application/x-ndjson")

    def _study(self, key: str) -> Study:
        if key not in self._studies:
            raise DelimError(
                "These essays are no longer held. Reload the page, and add them again."
            )
        return self._studies[key]


def _next_report(reports: Iterator[dict[str, Any]], name: str) -> dict[str, Any] | None:
    try:
        return next(reports, None)
    except (DelimError, MemoryError) as error:
        return {"error": f"{name}: {str(error) or 'out of memory'}"}


def _place(sentence: Sentence) -> str:
    doubt = f". The text seems to be {sentence.foreign}" if sentence.foreign else ""
    return f"Sentence {sentence.number}{doubt}"


def _style(tree: Tree, asked: dict[str, Any]) -> Style:
    roofs = asked.get("triangles", "").strip()
    return Style(
        triangles=Pattern(roofs, functions=bool(asked.get("functions"))).findall(tree)
        if roofs
        else (),
        tags=not asked.get("no_tags"),
        **{key: bool(asked.get(key)) for key in ("functions", "traces", "baseline", "monochrome")},
    )


def _section(tree: Tree, place: str, asked: dict[str, Any]) -> str:
    style = _style(tree, asked)._replace(
        doubtful_below=0 if asked.get("monochrome") else _DOUBTFUL_BELOW
    )
    return pages.figure_section(pages.Figure(tree, place, (), style))


async def _body(request: Request) -> bytes:
    """In memory. A framework's reader of forms would spool a large one to disk."""
    data = bytearray()
    async for block in request.stream():
        data += block
        if len(data) > MAX_UPLOAD:
            name = request.query_params.get("name", "The request")
            raise DelimError(f"{name}: it is larger than {MAX_UPLOAD // 10**6} MB")
    return bytes(data)


def _route(answer: Callable[[dict[str, Any]], Any]) -> Route:
    async def endpoint(request: Request) -> Response:
        result = await run_in_threadpool(answer, json.loads(await _body(request)))
        if isinstance(result, Response):
            return result
        return Response(json_line(result), media_type="application/json")

    return Route(f"/api/{answer.__name__}", endpoint, methods=["POST"])


def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, PatternError):
        return JSONResponse({"error": error.args[2], "column": error.column}, 400)
    cause = str(error) if isinstance(error, DelimError) else "The request is malformed."
    return Response(json_line({"error": cause}), 400, media_type="application/json")


def make_app(page: Page) -> Starlette:
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    answers = (page.start, page.end, page.parse, page.alternatives, page.derivation, page.picture)
    return Starlette(
        routes=[
            Route("/", lambda request: FileResponse(_STATIC / "index.html")),
            Route("/api/upload", page.upload, methods=["POST"]),
            *map(_route, (*answers, page.table)),
            Mount("/drawing", StaticFiles(directory=pages.STATIC)),
            Mount("/static", StaticFiles(directory=_STATIC)),
        ],
        middleware=[Middleware(Guard)],
        exception_handlers=dict.fromkeys([ValueError, LookupError], _refusal),
    )
