"""The folder that a run works in. No torch, so that a bad one is refused at once."""

from collections.abc import Callable, Iterable
from pathlib import Path

from pydantic import ValidationError

from veracity.data.conversation import Record
from veracity.errors import VeracityError
from veracity.output import atomic, check_output

RESULTS, PAGE, STAGES, JUDGE = "results.json", "report.html", "stages", "judge"


def check_folder(out: Path, inputs: Iterable[Path], results: type[Record]) -> None:
    """It must be new, or this command's own, as files in it are replaced."""
    check_output(out, inputs, folder=True)
    if (out / RESULTS).is_file():
        try:
            results.model_validate_json((out / RESULTS).read_bytes())
        except ValidationError:
            raise VeracityError(f"{out} holds the results of something else: choose another --out") from None
    elif not (out / STAGES).is_dir() and any(not path.name.startswith((".", JUDGE)) for path in out.glob("*")):
        raise VeracityError(f"{out} already holds other files: choose another --out")


def write_results(out: Path, results: Record, write_page: Callable[[Path], None]) -> None:
    """Paths in `results` should be relative to `out`, so that the folder can move."""
    with atomic(out / RESULTS) as draft:
        draft.write_text(results.model_dump_json(indent=1), encoding="utf-8")
    write_page(out / PAGE)
