"""The options that several commands share."""

import logging
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Group, Parameter

from veracity import progress
from veracity.data.options import ReadOptions
from veracity.detector import hub
from veracity.errors import VeracityError, require
from veracity.output import check_output

if TYPE_CHECKING:
    from veracity.data.reader import Dataset
    from veracity.model.model import Model
    from veracity.tuning.trainers import Machine


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    device: str = "auto"
    """auto, cpu, cuda, cuda:N or mps. With several GPUs, cuda spreads the model over them."""
    dtype: Literal["auto", "float32", "bfloat16", "float16"] = "auto"
    """The number format. auto is bfloat16 where the hardware has it."""
    trust_remote_code: bool = False
    """Run Python code that comes with the model."""

    def load(self, name: str) -> "Model":
        progress.begin(f"Loading {name}")
        from veracity.model.model import Model

        _hide_library_progress()
        return Model(name, **asdict(self))

    def machine(self) -> "Machine":
        """For a command that trains."""
        progress.begin("Loading TRL")
        require("peft", "train")
        require("trl", "train")
        from veracity.tuning.trainers import Machine

        _hide_library_progress()
        logging.getLogger("trl").setLevel(logging.ERROR)
        return Machine(**asdict(self))


def _hide_library_progress() -> None:
    from transformers.utils.logging import set_tqdm_hook

    set_tqdm_hook(lambda make, args, options: make(*args, **options | {"disable": True}))


def _check_detector(_: type, name: str) -> None:
    """A mistyped path is refused before torch is imported."""
    hub.parse(name)


Data = Annotated[
    str,
    Parameter(
        help="Files, folders, - for standard input, Hub data sets or scenario:NAME.",
        allow_leading_hyphen=False,
    ),
]
DetectorFolder = Annotated[
    str,
    Parameter(help="A detector's folder, or its Hub name: OWNER/NAME[@REVISION].", validator=_check_detector),
]
OtherModel = Annotated[
    str | None,
    Parameter(help="A Hub name, a folder or a PEFT adapter, in place of the detector's own model."),
]
Page = Annotated[Path | None, Parameter(help="Where to write an HTML page.")]
Json = Annotated[bool, Parameter(help="Print one JSON object.")]
Reading = Annotated[ReadOptions, Parameter(name="*", group=Group("Reading data", sort_key=2))]
Running = Annotated[RunOptions, Parameter(name="*", group=Group("Running the model", sort_key=1))]

READING, RUNNING = ReadOptions(), RunOptions()


def open_data(sources: tuple[str, ...], options: ReadOptions) -> "Dataset":
    from veracity.data.reader import read

    return read(*sources, **asdict(options))


def check_outputs(outputs: list[Path | None], *inputs: object) -> None:
    """`inputs` are paths, or names that may be paths."""
    paths = [path for path in outputs if path]
    if len({path.resolve() for path in paths}) < len(paths):
        raise VeracityError("two outputs have the same path: give each its own")
    for path in paths:
        check_output(path, existing(*inputs))


def existing(*names: object) -> list[Path]:
    return [path for name in names if name and (path := Path(os.path.expanduser(str(name)))).exists()]  # noqa: PTH111


def skipped(*datasets: "Dataset | None") -> list[str]:
    count = sum(dataset.skipped for dataset in datasets if dataset)
    return [f"Skipped {count:,} bad row{'s' * (count > 1)}."] if count else []
