"""The options that spread a command's reading over a Ray cluster."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated

from cyclopts import Group, Parameter

from veracity.cli.options import RunOptions
from veracity.errors import VeracityError, require

if TYPE_CHECKING:
    from veracity.detector.workers import Workers
    from veracity.model.model import Model


@dataclass(frozen=True, kw_only=True)
class RayOptions:
    ray: str | None = None
    """Read on a Ray cluster: HOST:PORT, auto for the one that this machine is in, or local to start one."""
    ray_workers: int | None = None
    """Copies of the model. By default one for each GPU, or else for every 8 cores."""

    def check(self) -> None:
        """Fail before a long pass over the input, not after it."""
        if self.ray is not None:
            require("ray.data", "ray")
            from veracity.integrations.ray_cluster import check_address

            check_address(self.ray)
        elif self.ray_workers is not None:
            raise VeracityError("--ray-workers needs --ray: add --ray local, or a cluster's address")

    def load(self, name: str, running: RunOptions) -> "AbstractContextManager[Model | Workers]":
        if self.ray is None:
            return nullcontext(running.load(name))
        from veracity.integrations.ray import RayWorkers

        return RayWorkers(name, self.ray, workers=self.ray_workers, **asdict(running))


Spreading = Annotated[RayOptions, Parameter(name="*", group=Group("Running on Ray", sort_key=3))]
SPREADING = RayOptions()
