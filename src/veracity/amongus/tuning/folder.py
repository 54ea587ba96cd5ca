"""The folder that `tune` or `study` works in."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import ValidationError

from veracity.data.conversation import Record
from veracity.errors import VeracityError
from veracity.output import check_output

RESULTS, PAGE, STAGES, JUDGE = "results.json", "report.html", "stages", "judge"


def check_folder(out: Path, inputs: Iterable[Path], results: type[Record]) -> None:
    """It must be new, or this command's own: files such as README.md are written in it."""
    check_output(out, inputs, folder=True)
    if (out / RESULTS).is_file():
        try:
            results.model_validate_json((out / RESULTS).read_bytes())
        except ValidationError:
            raise VeracityError(f"{out} holds the results of something else: choose another --out") from None
    elif not (out / STAGES).is_dir() and any(not path.name.startswith((".", JUDGE)) for path in out.glob("*")):
        raise VeracityError(f"{out} already holds other files: choose another --out")
