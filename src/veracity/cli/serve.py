import os
from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from multiprocessing.pool import ThreadPool
from typing import Annotated, TypeVar

from cyclopts import Group, Parameter

from veracity.cli import options, terminal
from veracity.cli.options import RUNNING, DetectorFolder, OtherModel, Running
from veracity.errors import VeracityError, require
from veracity.serve.settings import KEY_VARIABLE, ServeOptions

T = TypeVar("T")

SERVING = ServeOptions()


def serve(
    detector: DetectorFolder,
    /,
    *,
    model: OtherModel = None,
    serving: Annotated[ServeOptions, Parameter(name="*", group=Group("Serving", sort_key=0))] = SERVING,
    running: Running = RUNNING,
) -> None:
    """Serve the detector's model behind an OpenAI-compatible API, and score each reply as it is written."""
    for module in ("fastapi", "uvicorn", "prometheus_client"):
        require(module, "serve")
    from veracity.serve import server

    options.check_outputs([serving.log], detector, model)
    key = os.environ.get(KEY_VARIABLE, "").strip()
    with server.listen(serving, key) as listener:
        with terminal.showing_progress():
            from veracity.detector.detector import Detector
            from veracity.serve.app import create_app
            from veracity.serve.monitor import Monitor

            loaded = _apart(lambda: Detector.load(detector))
            if serving.blocks and loaded.threshold is None:
                raise VeracityError("--block needs a threshold, and this detector has none: run veracity calibrate")
            monitor = _apart(lambda: Monitor(loaded, running.load(model or loaded.manifest.model.name), serving))
        url = server.address(listener)
        terminal.say(f"Serving on {url}", "bold")
        terminal.table({"Chat page": url, "OpenAI base URL": f"{url}/v1", "Sidecar": f"POST {url}/v1/scan"})
        with suppress(KeyboardInterrupt):
            server.Server(create_app(monitor, key), monitor.close).run([listener])


def _apart(work: Callable[[], T]) -> T:
    """On a thread that then ends. OpenMP keeps a team for each living thread that has computed, and with more
    threads than cores it stops spinning between operations, which slows the model's thread by about 5%."""
    with ThreadPool(1) as pool:
        return pool.apply(copy_context().run, [work])
