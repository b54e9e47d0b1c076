"""Runs the application on uvicorn, with a timeout for idle connections and a bounded shutdown."""

import asyncio
import os
import socket
import threading
import warnings
from types import FrameType

import uvicorn
from fastapi import FastAPI
from uvicorn.protocols.http.h11_impl import H11Protocol

from samref.errors import SamrefError, SamrefWarning

_EXIT_GRACE_SECONDS = 1  # after the shutdown timeout, to send the 503 responses


def create_listening_socket(host: str, port: int) -> socket.socket:
    try:
        family = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0][0]
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, UnicodeError) as error:
        raise SamrefError(
            f"cannot listen on {host}, port {port}: {error}; use another --host or --port"
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run_server(
    app: FastAPI, listener: socket.socket, read_timeout: float, shutdown_timeout: int
) -> None:
    """Serve until SIGTERM or SIGINT. The access log is off, since a URL may contain text."""
    warnings.simplefilter("ignore", SamrefWarning)  # responses carry the warnings
    config = uvicorn.Config(
        app,
        http=type("Protocol", (_IdleTimeoutProtocol,), {"idle_timeout": read_timeout}),
        log_level="warning",
        access_log=False,
        timeout_graceful_shutdown=shutdown_timeout,
    )
    _BoundedShutdownServer(config).run([listener])


class _IdleTimeoutProtocol(H11Protocol):
    """Closes a connection that neither completes a request's headers nor reads its response.

    uvicorn's keep-alive timeout starts only after a response, and any received byte cancels it.
    """

    idle_timeout: float
    _idle_timer: asyncio.TimerHandle

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._start_idle_timer()

    def on_response_complete(self) -> None:
        self._idle_timer.cancel()
        self._start_idle_timer()
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self._idle_timer.cancel()
        super().connection_lost(exc)

    def _start_idle_timer(self) -> None:
        unsent_bytes = self.transport.get_write_buffer_size()
        self._idle_timer = self.loop.call_later(
            self.idle_timeout, self._close_if_idle, unsent_bytes
        )

    def _close_if_idle(self, earlier_unsent_bytes: int) -> None:
        if self.cycle is not None and not self.cycle.response_complete:
            return
        if self.transport.get_write_buffer_size() < earlier_unsent_bytes:
            self._start_idle_timer()
        else:
            self.transport.abort()


class _BoundedShutdownServer(uvicorn.Server):
    """Python joins the worker threads at exit, and a long text can keep one busy for a minute."""

    _exit_code = 1

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self._exit_code = 128 + sig
        super().handle_exit(sig, frame)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        deadline = (self.config.timeout_graceful_shutdown or 0) + _EXIT_GRACE_SECONDS
        watchdog = threading.Timer(deadline, os._exit, [self._exit_code])
        watchdog.daemon = True
        watchdog.start()
        await super().shutdown(sockets)
