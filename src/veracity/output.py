"""Outputs appear whole or not at all, and never replace an input."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from veracity.errors import VeracityError


def check_output(path: Path, inputs: Iterable[str | Path] = (), *, folder: bool = False) -> None:
    """Refuse, before any work, an output that cannot be written or that would harm an input."""
    if str(path) == "-":
        raise VeracityError("an output is a file, not standard output: name one")
    target = path.resolve()
    for source in map(Path, inputs):
        place = source.resolve()
        if place.is_relative_to(target) or (target.exists() and place.exists() and target.samefile(place)):
            raise VeracityError(f"{path} would replace the input {source}: choose another output")
        if target.is_relative_to(place):
            raise VeracityError(f"{path} lies inside the input {source}: choose another output")
    if target.exists() and not (target.is_dir() if folder else target.is_file()):
        raise VeracityError(f"{path} exists and is not a {'folder' if folder else 'file'}: choose another output")
    blocker = next(parent for parent in target.parents if parent.exists())
    if not blocker.is_dir():
        raise VeracityError(f"cannot write {path}: {blocker} is not a folder")
    if not os.access(blocker, os.W_OK):
        raise VeracityError(f"cannot write {path}: {blocker} is read-only")


def partial_path(out: Path) -> Path:
    """Where long work on `out` keeps its progress."""
    return Path(f"{out}.partial")


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a path of the same name to write a file or folder at. It moves to `path` on success.

    Into a folder that exists, files move one by one, so that whatever else it holds stays.
    """
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    staging = Path(tempfile.mkdtemp(prefix=f".{path.name}.", dir=path.parent))
    draft = staging / path.name
    try:
        yield draft
        if draft.is_dir() and path.is_dir():
            for file in draft.iterdir():
                file.replace(path / file.name)
        else:
            draft.replace(path)
    finally:
        shutil.rmtree(staging)
