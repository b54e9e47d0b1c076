"""The HTTP API. It neither stores nor logs the texts that it receives."""

from functools import cache
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse

import samref
from samref.document import Document
from samref.formats import as_json, write_html
from samref.formats.json.writer import format_json_line
from samref.formats.resolved_text import edits_as_json
from samref.integrations.server import schema
from samref.integrations.server.admission import AdmissionMiddleware, RequestCounter
from samref.integrations.server.workers import WorkerPools
from samref.languages import OTHER_LANGUAGE

_ERROR_RESPONSES: dict[int | str, dict[str, Any]] = {
    status: {"model": schema.ErrorResponse, "description": description}
    for status, description in (
        (408, "The body did not arrive within the read timeout."),
        (413, "The body is too large."),
        (422, "The body is not a JSON object with valid fields."),
        (503, "The queue is full, or the server is shutting down."),
    )
}
_INVALID_BODY_MESSAGE = 'the body must be a JSON object in UTF-8, such as {"text": "..."}'
_OTHER_LANGUAGE_WARNING = "the text does not appear to be Norwegian or Swedish"


def create_app(
    pipeline: samref.Pipeline,
    worker_count: int = 1,
    max_bytes: int = 2_000_000,
    max_queue: int = 64,
    read_timeout: float = 30,
) -> FastAPI:
    """Create an ASGI application that admits `worker_count + max_queue` requests at a time."""
    # FastAPI's documentation pages load scripts from a CDN, so /docs is a bundled page.
    app = FastAPI(title="Samref", version=samref.__version__, docs_url=None, redoc_url=None)
    counter, workers = RequestCounter(), WorkerPools(worker_count)
    get_explaining_pipeline = cache(lambda: pipeline.with_explanations())
    app.add_middleware(
        AdmissionMiddleware,
        counter=counter,
        max_requests=worker_count + max_queue,
        max_bytes=max_bytes,
        read_timeout=read_timeout,
    )
    app.add_exception_handler(RequestValidationError, _handle_invalid_body)
    app.add_exception_handler(400, _handle_invalid_body)  # FastAPI's status for undecodable bytes

    @app.post("/resolve", response_model=schema.ResolveResponse, responses=_ERROR_RESPONSES)
    async def resolve_text(body: schema.ResolveRequest) -> Response:
        """Return the text's entities, names, quotations and relations."""

        def render(document: Document) -> str:
            return _format_response(as_json(document))

        content = await workers.resolve_document(pipeline, _create_document(body), render)
        return Response(content, media_type="application/json")

    @app.post("/rewrite", response_model=schema.RewriteResponse, responses=_ERROR_RESPONSES)
    async def rewrite_text(body: schema.RewriteRequest) -> Response:
        """Return the text with pronouns replaced by names, and the list of edits."""

        def render(document: Document) -> str:
            options = body.model_dump(include={"replace", "style", "once", "named_only"})
            return _format_response(edits_as_json(document, **options))

        content = await workers.resolve_document(pipeline, _create_document(body), render)
        return Response(content, media_type="application/json")

    @app.post("/view", response_class=HTMLResponse, responses=_ERROR_RESPONSES)
    async def view_text(body: schema.ViewRequest) -> Response:
        """Return the viewer's HTML page for the text."""

        def render(document: Document) -> str:
            return "".join(write_html([document]))

        view_pipeline = get_explaining_pipeline() if body.explain else pipeline
        content = await workers.resolve_document(view_pipeline, _create_document(body), render)
        return HTMLResponse(content)

    @app.get("/health")
    async def get_health() -> schema.HealthResponse:
        """Return the server's status, without waiting in the queue."""
        return schema.HealthResponse(version=samref.__version__, requests=counter.count)

    @app.get("/", response_class=HTMLResponse, include_in_schema=False)
    async def get_home_page() -> str:
        return Path(__file__).with_name("server.html").read_text("utf-8")

    @app.get("/docs", response_class=HTMLResponse, include_in_schema=False)
    async def get_api_page() -> str:
        return Path(__file__).with_name("api.html").read_text("utf-8")

    return app


def _create_document(body: schema.ResolveRequest) -> Document:
    # The rewriting options are never metadata, so that one body can be sent to every route.
    extra_fields = (body.model_extra or {}).items()
    meta = {
        key: value for key, value in extra_fields if key not in schema.RewriteRequest.model_fields
    }
    language = None if body.language == "auto" else body.language
    return Document(body.text, body.id, language=language, meta=meta)


def _format_response(fields: dict[str, Any]) -> str:
    if fields["language"] == OTHER_LANGUAGE:
        fields["warnings"] = [_OTHER_LANGUAGE_WARNING]
    return format_json_line(fields)


async def _handle_invalid_body(request: Request, error: Exception) -> JSONResponse:
    """Report the first invalid field in one line. FastAPI's default would echo the text."""
    detail = _INVALID_BODY_MESSAGE
    if isinstance(error, RequestValidationError):
        first_error = error.errors()[0]
        field_path = first_error["loc"][1:]  # the first element is "body"
        if field_path and isinstance(field_path[0], str):
            detail = f"{field_path[0]}: {first_error['msg']}"
    return JSONResponse({"detail": detail}, 422)
