"""Listening: on loopback, or with a key."""

import asyncio
import socket
from collections.abc import Callable

import uvicorn
from fastapi import FastAPI

from veracity.errors import VeracityError
from veracity.serve.settings import KEY_VARIABLE, ServeOptions, is_loopback

MOST_CONNECTIONS = 1000
SHUTDOWN_SECONDS = 10


def listen(options: ServeOptions, key: str) -> socket.socket:
    if not key and not is_loopback(options.host):
        raise VeracityError(f"--host {options.host} is open to other machines: set {KEY_VARIABLE} to a secret key")
    family = socket.AF_INET6 if ":" in options.host else socket.AF_INET
    try:
        listener = socket.create_server((options.host, options.port), family=family, backlog=MOST_CONNECTIONS)
    except OSError as error:
        place = f"{options.host} port {options.port}"
        raise VeracityError(f"cannot listen on {place} ({error.strerror}): choose another --host or --port") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # a token should not wait for the next
    return listener


def address(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class Server(uvicorn.Server):
    """`close` answers the requests that outlast a shutdown, before uvicorn would cut them off."""

    def __init__(self, app: FastAPI, close: Callable[[str], None]) -> None:
        config = uvicorn.Config(
            app, log_level="warning", limit_concurrency=MOST_CONNECTIONS, timeout_graceful_shutdown=SHUTDOWN_SECONDS + 5
        )
        super().__init__(config)
        self._close = close

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        asyncio.get_running_loop().call_later(SHUTDOWN_SECONDS, self._close, "the server is shutting down")
        await super().shutdown(sockets)
