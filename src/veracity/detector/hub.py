"""Detectors by name: a folder, or `OWNER/NAME[@REVISION]` on the Hugging Face Hub. No torch."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from veracity.errors import VeracityError

MANIFEST, WEIGHTS, CARD = "detector.json", "weights.safetensors", "README.md"

_REPOSITORY = r"(\w[\w.-]*)/\w[\w.-]*"
_NAME = re.compile(rf"(hf://)?({_REPOSITORY})(?:@(\w[\w./-]*))?", re.ASCII)


def check_names(*names: str | None) -> None:
    for name in names:
        if name is not None and not re.fullmatch(_REPOSITORY, name, re.ASCII):
            raise VeracityError(f"{name} is not a Hub name: write OWNER/NAME")


def parse(name: str) -> Path | tuple[str, str | None]:
    """A detector's folder, or its repository and revision. It asks no server, so a mistyped path fails at once."""
    folder, match = Path(name).expanduser(), _NAME.fullmatch(name)
    if (folder / MANIFEST).is_file():
        return folder
    if folder.exists():
        raise VeracityError(f"{name} is not a detector: it has no {MANIFEST}. Make one with veracity train")
    if not match:
        raise VeracityError(f"{name} is not a detector: there is no such folder, and a Hub name is OWNER/NAME")
    prefix, repository, owner, revision = match.groups()
    if not prefix and Path(owner).is_dir():
        raise VeracityError(f"{name} is not a detector: there is no such folder. For the Hub, write hf://{name}")
    return repository, revision


def find(name: str) -> Path:
    """The folder that holds a detector. From the Hub, only its two files of data are fetched, into the Hub's cache."""
    if isinstance(place := parse(name), Path):
        return place
    from huggingface_hub import snapshot_download

    repository, revision = place
    with _asking(f"{name} is no such folder, and did not load from the Hub"):
        folder = Path(snapshot_download(repository, revision=revision, allow_patterns=[MANIFEST, WEIGHTS]))
    if not (folder / MANIFEST).is_file():
        raise VeracityError(f"{name} on the Hub is not a detector: it has no {MANIFEST}")
    return folder


def upload(repository: str, files: Mapping[str, bytes], *, public: bool) -> tuple[str, str]:
    """Put `files` in one commit, and return the repository's address and the commit."""
    from huggingface_hub import CommitOperationAdd, HfApi

    api = HfApi()
    with _asking(f"cannot push to {repository}"):
        url = api.create_repo(repository, private=not public, exist_ok=True)
        found = api.model_info(repository)
        # The Hub ignores `private` for a repository that exists.
        if public and found.private:
            raise VeracityError(f"{repository} is private: push without --public, or change that in its settings")
        if not public and not found.private:
            raise VeracityError(f"{repository} is public: pass --public, or choose another name")
        held = {file.rfilename for file in found.siblings or ()}
        if MANIFEST not in held and held - {".gitattributes", CARD}:
            raise VeracityError(f"{repository} holds other files and no detector: choose another name")
        additions = [CommitOperationAdd(name, content) for name, content in files.items()]
        return str(url), api.create_commit(repository, additions, commit_message="Upload a Veracity detector").oid


@contextmanager
def _asking(failure: str) -> Iterator[None]:
    from huggingface_hub import errors, utils

    try:
        with utils.disable_progress_bars():
            yield
    except VeracityError:
        raise
    except errors.RevisionNotFoundError as error:
        raise VeracityError(f"{failure}: it has no such revision") from error
    except Exception as error:  # the client and its HTTP library share no base class
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status in (401, 403, 404):
            raise VeracityError(f"{failure} (status {status}): check the name, and `hf auth login`") from error
        cause = str(error).strip().partition("\n")[0]
        raise VeracityError(f"{failure} ({cause}): check the name and your connection") from error
