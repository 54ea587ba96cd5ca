"""A run's stages on disk. A stage is named by all that it depends on, so cells share it and a killed run resumes."""

import gc
import hashlib
import json
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from accelerate import PartialState
from filelock import FileLock, Timeout
from pydantic import TypeAdapter
from pydantic_core import to_json

from veracity.errors import VeracityError
from veracity.output import atomic
from veracity.tuning.folder import STAGES

T = TypeVar("T")


def digest(*values: Any) -> str:
    return hashlib.blake2b(to_json(values), digest_size=6).hexdigest()


class Stages:
    def __init__(self, folder: Path, processes: PartialState) -> None:
        self.folder, self._processes = folder, processes

    def together(self, kind: str, inputs: Any, make: Callable[[Path], object]) -> Path:
        """The stage's folder, which all processes fill. What an interrupted `make` wrote is there for the next."""
        return self._stage(kind, inputs, make, everyone=True)

    def alone(self, kind: str, inputs: Any, make: Callable[[Path], object]) -> Path:
        """The stage's folder, which the main process fills."""
        return self._stage(kind, inputs, make, everyone=False)

    def value(self, kind: str, inputs: Any, shape: type[T], make: Callable[[], T]) -> T:
        """A stage whose whole result is one JSON value."""
        adapter = TypeAdapter(shape)

        def write(folder: Path) -> None:
            (folder / f"{kind}.json").write_bytes(adapter.dump_json(make()))

        return adapter.validate_json((self.alone(kind, inputs, write) / f"{kind}.json").read_bytes())

    def relative(self, stage: Path) -> str:
        """A stage's path from the run's folder, which stays true when that moves."""
        return stage.relative_to(self.folder.parent).as_posix()

    def _stage(self, kind: str, inputs: Any, make: Callable[[Path], object], *, everyone: bool) -> Path:
        done, main = self.folder / f"{kind}-{digest(inputs)}", self._processes.is_main_process
        draft = done.with_suffix(".partial")
        if not done.exists() and (main or everyone):
            if not everyone:
                shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir(parents=True, exist_ok=True)
            make(draft)
            gc.collect()  # a trainer and its models refer to each other, and would stay in memory
            if main:
                draft.rename(done)
        while not done.exists():  # a barrier would time out while the main process works alone
            time.sleep(0.1)
        return done


@contextmanager
def claimed(out: Path, processes: PartialState) -> Iterator[Stages]:
    """The stages of the run in `out`, locked: two runs in one folder would write over each other's."""
    stages = Stages(out / STAGES, processes)
    if not processes.is_main_process:
        yield stages
        return
    try:
        lock = FileLock(out / ".lock", blocking=False).acquire()
    except Timeout:
        raise VeracityError(f"another run is working in {out}: wait for it, or choose another --out") from None
    with lock:
        _follow_move(stages.folder.resolve())
        yield stages


def _follow_move(folder: Path) -> None:
    """PEFT names an adapter's model by its whole path. If that model is a stage, it has moved with the adapter."""
    for file in folder.glob("*/adapter_config.json"):
        if file.parent.suffix == ".partial":
            continue
        config = json.loads(file.read_bytes())
        named = Path(config["base_model_name_or_path"])
        if named.parent != folder and (folder / named.name / "config.json").exists():
            with atomic(file) as draft:
                draft.write_text(json.dumps(config | {"base_model_name_or_path": str(folder / named.name)}, indent=2))
