"""Admission control: the queue limit, the upload limits, and cancellation on disconnect."""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass

from fastapi import HTTPException, Request
from fastapi.responses import JSONResponse
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_RETRY_HEADERS = {"Retry-After": "1"}


@dataclass
class RequestCounter:
    """The number of admitted requests. Only the event loop's thread changes it."""

    count: int = 0


@dataclass
class AdmissionMiddleware:
    """Counts a POST request from its headers until its response, so uploads use queue capacity."""

    app: ASGIApp
    counter: RequestCounter
    max_requests: int
    max_bytes: int
    read_timeout: float

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "POST":
            await self.app(scope, receive, send)
            return
        try:
            await self._handle_request(scope, receive, send)
        except HTTPException as error:
            response = JSONResponse({"detail": error.detail}, error.status_code, error.headers)
            await response(scope, receive, send)

    async def _handle_request(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self.counter.count >= self.max_requests:
            raise HTTPException(503, "the queue is full; retry shortly", _RETRY_HEADERS)
        self.counter.count += 1
        try:
            body = await self._read_body(Request(scope, receive))

            async def replay_body() -> Message:
                return {"type": "http.request", "body": body}

            # Every body is parsed as JSON, although `curl -d` labels it as a form.
            MutableHeaders(scope=scope)["content-type"] = "application/json"
            await _run_until_disconnect(self.app(scope, replay_body, send), receive)
        except ClientDisconnect:
            pass
        except asyncio.CancelledError:  # uvicorn cancels requests at the shutdown timeout
            raise HTTPException(503, "the server is shutting down", _RETRY_HEADERS) from None
        finally:
            self.counter.count -= 1

    async def _read_body(self, request: Request) -> bytes:
        self._check_size(int(request.headers.get("content-length", 0)))
        body = bytearray()
        try:
            async with asyncio.timeout(self.read_timeout):
                async for chunk in request.stream():
                    body += chunk
                    self._check_size(len(body))
        except TimeoutError:
            message = f"the body did not arrive within --read-timeout={self.read_timeout:g} seconds"
            raise HTTPException(408, message, {"Connection": "close"}) from None
        return bytes(body)

    def _check_size(self, byte_count: int) -> None:
        if byte_count > self.max_bytes:
            message = f"the body exceeds --max-bytes={self.max_bytes}; split the text"
            raise HTTPException(413, message)


async def _run_until_disconnect(handler: Awaitable[None], receive: Receive) -> None:
    """Await `handler`, and cancel it if the client disconnects first."""
    # After the body, the only ASGI message is "http.disconnect".
    handler_task, disconnect_task = asyncio.ensure_future(handler), asyncio.ensure_future(receive())
    try:
        await asyncio.wait((handler_task, disconnect_task), return_when=asyncio.FIRST_COMPLETED)
        if handler_task.done():
            handler_task.result()
    finally:
        handler_task.cancel()
        disconnect_task.cancel()
