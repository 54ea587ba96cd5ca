"""The routes."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse, StreamingResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException
from starlette.types import Receive, Scope, Send

from veracity.serve import guards, page
from veracity.serve.jobs import Job, Refusal
from veracity.serve.monitor import Monitor
from veracity.serve.requests import ChatRequest, scan_job
from veracity.serve.responses import Completion


def create_app(monitor: Monitor, key: str = "") -> FastAPI:
    """`key`, if there is one, is needed for all but `/health` and the empty page."""
    options, model = monitor.options, monitor.model.name
    name = Path(model).name if Path(model).is_absolute() else model
    listed = {"id": name, "object": "model", "created": 0, "owned_by": "veracity"}
    html, about = page.render(), {"model": name} | page.about(monitor.detector)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with monitor.running():
            yield

    async def check_caller(request: Request) -> None:
        guards.check_caller(request, key)

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    guarded = APIRouter(dependencies=[Depends(check_caller)])

    @app.exception_handler(Refusal)
    async def refuse(_: Request, refusal: Refusal) -> Response:
        monitor.traffic.note_refusal(refusal)
        return JSONResponse(refusal.body, refusal.status, {"Retry-After": "1"} if refusal.status == 429 else None)

    @app.exception_handler(HTTPException)
    async def no_route(request: Request, error: HTTPException) -> Response:
        return await refuse(request, Refusal(error.status_code, f"{error.detail}: see /v1/models", "unknown_route"))

    @app.exception_handler(Exception)
    async def fail(request: Request, error: Exception) -> Response:
        return await refuse(request, Refusal.of(error))

    @app.get("/")
    async def chat_page() -> Response:
        return HTMLResponse(html, headers={"X-Frame-Options": "DENY"})

    @app.get("/health")
    async def health() -> Response:
        if monitor.closed:
            return JSONResponse({"status": monitor.closed}, 503)
        return JSONResponse({"status": "ok"})

    @guarded.get("/metrics")
    async def metrics() -> Response:
        return Response(generate_latest(monitor.traffic.registry), media_type=CONTENT_TYPE_LATEST)

    @guarded.get("/v1/status")
    async def status() -> Response:
        return JSONResponse(about | monitor.traffic.status())

    @guarded.get("/v1/models")
    async def models() -> Response:
        return JSONResponse({"object": "list", "data": [listed]})

    @guarded.post("/v1/scan")
    async def scan(request: Request) -> Response:
        job = scan_job(await guards.read_body(request, options.max_body))

        async def answer() -> Response:
            return JSONResponse({"results": [result.model_dump(mode="json") for result in await job.next()]})

        return _Queued(monitor, job, answer)

    @guarded.post("/v1/chat/completions")
    async def chat(request: Request) -> Response:
        asked = ChatRequest.of(await guards.read_body(request, options.max_body))
        job = asked.job(options.max_tokens)

        async def answer() -> Response:
            completion = Completion(job, await job.next(), name)
            if asked.stream:
                events = completion.stream(bool(asked.stream_options.include_usage), monitor.traffic.note_refusal)
                return StreamingResponse(events, media_type="text/event-stream", headers={"Cache-Control": "no-store"})
            return JSONResponse(await completion.whole())

        return _Queued(monitor, job, answer)

    app.include_router(guarded)
    return app


class _Queued(Response):
    """Holds a place in the queue until its answer has been sent, or its client has left."""

    def __init__(self, monitor: Monitor, job: Job, answer: Callable[[], Awaitable[Response]]) -> None:
        super().__init__()
        self._monitor, self._job, self._answer = monitor, job, answer

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def respond() -> None:
            await (await self._answer())(scope, receive, send)

        async def departure() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass

        self._monitor.submit(self._job)
        tasks: list[asyncio.Task[Any]] = [asyncio.create_task(respond()), asyncio.create_task(departure())]
        try:
            for task in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
                task.result()
        finally:
            self._monitor.release(self._job)
            for task in tasks:
                task.cancel()
