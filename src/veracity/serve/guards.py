"""Who may ask, and how much they may send."""

import asyncio
import secrets

from fastapi import Request
from starlette.requests import ClientDisconnect

from veracity.serve.jobs import Refusal
from veracity.serve.settings import is_loopback

BODY_SECONDS = 30


def check_caller(request: Request, key: str) -> None:
    if key:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not secrets.compare_digest(given.strip().encode(), key.encode()):
            raise Refusal(401, "this server needs its API key, as Authorization: Bearer KEY", "invalid_api_key")
        return
    # Without a key, only the browser's own headers keep another site's page from using this server.
    host = request.headers.get("host", "")
    name = host if host.endswith("]") else host.rsplit(":", 1)[0]
    origin = request.headers.get("origin")
    if not is_loopback(name.strip("[]").lower()) or origin not in (None, f"http://{host}"):
        raise Refusal(403, "without an API key, this server answers only its own page and local programs", "forbidden")


async def read_body(request: Request, limit: int) -> bytes:
    too_large = Refusal(413, f"the body is larger than the limit of {limit:,} bytes", "request_too_large")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for piece in request.stream():
                body += piece
                if len(body) > limit:
                    raise too_large
    except (TimeoutError, ClientDisconnect):
        raise Refusal(408, f"the body did not arrive within {BODY_SECONDS} seconds", "request_timeout") from None
    return bytes(body)
