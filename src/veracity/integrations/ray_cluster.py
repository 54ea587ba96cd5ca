"""Joining or starting a Ray cluster, and sharing it out among workers."""

import logging
import os
import re
import socket
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch
from urllib.parse import urlsplit

import ray
import ray.data

from veracity.errors import VeracityError

CONNECT_SECONDS = 5
CORES_A_WORKER = 8


@contextmanager
def connected(address: str) -> Iterator[None]:
    """`local` starts a cluster and stops it again. `auto` is the one that this process or machine is in already."""
    if ray.is_initialized():
        if address != "auto":
            raise VeracityError(f"this process is connected to Ray already: use the address auto, not {address}")
        yield
        return
    check_address(address)
    with ExitStack() as stack:
        try:
            stack.enter_context(_quiet())
            impatient = patch("ray._private.ray_constants.NUM_REDIS_GET_RETRIES", 1)
            stack.enter_context(_private() if address == "local" else impatient)
        except AttributeError as error:
            raise VeracityError(f"cannot use Ray {ray.__version__} ({error}): install Ray 2.61") from error
        # Ray asks Google's metadata address about any TPU that it finds.
        resources = {"TPU": 0.0} if address == "local" else None
        stack.callback(ray.shutdown, wait_for_processes=True)
        try:
            with _without_standard_error():
                ray.init(
                    address, resources=resources, include_dashboard=False, log_to_driver=False, configure_logging=False
                )
        except (OSError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
            raise VeracityError(f"cannot use Ray at {address}: {cause_of(error)}") from error
        yield


def cause_of(error: BaseException) -> str:
    """One line of a message from Ray, which may hold whole tracebacks and then advice."""
    message = str(error).strip() or repr(error)
    return (re.findall(r"^[\w.]*Error: .*", message, re.MULTILINE) or message.splitlines()[:1])[-1]


@contextmanager
def _private() -> Iterator[None]:
    """Ray has no public setting for either of these. `patch` fails if a name has gone, and so no cluster starts."""
    with (
        # Otherwise Ray turns a loopback address into the machine's own, and listens on every interface.
        patch.dict(os.environ, RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0"),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        # With no dashboard, this server only gathers usage statistics. Even when those are off, it asks the
        # clouds' metadata addresses where it runs.
        patch("ray._private.services.start_api_server", return_value=("", None)),
    ):
        yield


def check_address(address: str) -> None:
    """Left to itself, Ray tries a dead address for many minutes."""
    if address not in ("local", "auto"):
        try:
            socket.create_connection(_host_and_port(address), CONNECT_SECONDS).close()
        except OSError as error:
            raise VeracityError(
                f"cannot reach Ray at {address} ({error.strerror or error}): check the address, or use --ray local"
            ) from error


def _host_and_port(address: str) -> tuple[str, int]:
    if "://" in address:
        raise VeracityError(f"Ray Data cannot run through {address}: run on a node of the cluster, with --ray auto")
    try:
        parts = urlsplit(f"//{address}")
        if parts.hostname and parts.port and parts.netloc == address:
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise VeracityError(f"a Ray address is local, auto or HOST:PORT, not {address!r}")


@contextmanager
def _quiet() -> Iterator[None]:
    """Ray's log files are still written. Its C++ code copies errors to the terminal, so it gets a high level."""
    level = os.environ.get("RAY_BACKEND_LOG_LEVEL", "fatal")
    with ExitStack() as stack:
        stack.enter_context(patch.dict(os.environ, RAY_USAGE_STATS_ENABLED="0", RAY_BACKEND_LOG_LEVEL=level))
        stack.enter_context(patch("ray._private.worker._worker_logs_enabled", False))  # printed on standard output
        for name in ("ray", "ray.data"):
            for handler in logging.getLogger(name).handlers:
                if isinstance(handler, logging.StreamHandler):
                    stack.enter_context(patch.object(handler, "level", logging.CRITICAL + 1))
        yield


@contextmanager
def _without_standard_error() -> Iterator[None]:
    """Ray's C++ code writes straight to the descriptor until its log files are open."""
    kept = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)


@dataclass(frozen=True)
class Share:
    """How many workers there are, and what each takes."""

    workers: int
    cores: int
    gpus: int

    @classmethod
    def of(cls, nodes: Sequence[Mapping[str, float]], workers: int | None, *, use_gpus: bool) -> "Share":
        """The largest equal shares that fit on `nodes`, which are Ray's resources. No worker spans two nodes."""
        sizes = [(int(node.get("CPU", 0)), int(node.get("GPU", 0))) for node in nodes]
        use_gpus = use_gpus and any(gpus for _, gpus in sizes)

        def fitting(cores: int, gpus: int) -> int:
            return sum(min(c // cores, g // gpus) if gpus else c // cores for c, g in sizes)

        room = fitting(1, use_gpus)
        if not room:
            raise VeracityError("the Ray cluster has no node with a core to work on: start its workers first")
        if workers is None:
            workers = room if use_gpus else fitting(min(CORES_A_WORKER, max(c for c, _ in sizes)), 0)
        if not 1 <= workers <= room:
            raise VeracityError(f"the Ray cluster has room for 1 to {room:,} workers, not {workers:,}")
        gpus = max(n for n in range(1, max(g for _, g in sizes) + 1) if fitting(1, n) >= workers) if use_gpus else 0
        cores = max(n for n in range(1, max(c for c, _ in sizes) + 1) if fitting(n, gpus) >= workers)
        return cls(workers, cores, gpus)
