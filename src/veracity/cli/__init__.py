"""The `veracity` command. Each subcommand's file is imported only when it runs, so that help is instant."""

import gc
import os
import sys
import warnings
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from veracity.errors import VeracityError

COMMANDS = {
    "demo": "Train a detector on a small model, and watch it catch lies.",
    "train": "Train a detector on labelled replies.",
    "calibrate": "Set a detector's alarm for your traffic, or for another model.",
    "scan": "Score every reply in your transcripts.",
    "evaluate": "Measure a detector on labelled replies.",
    "audit": "Check whether a detector's signal is real.",
    "compare": "Cross-validate probes over layers, sites, poolings and models.",
    "info": "Describe a detector.",
    "push": "Upload a detector to the Hugging Face Hub.",
    "generate": "Sample a model's own replies, and label them.",
    "serve": "Serve a model, and score its replies as they are written.",
    "convert": "Show how a file is read, as Veracity's JSONL.",
    "solid": "Keep preference learning from rewarding lies.",
    "solid label": "Relabel preference pairs.",
    "solid run": "Run the whole experiment, from a settings file.",
    "amongus": "Study deception without lies in a game.",
    "amongus play": "Play games, and write their logs.",
    "amongus view": "Watch games, and browse what was said, in one page.",
    "amongus label": "Mark what was said as true, misleading or a lie.",
    "amongus tune": "Fine-tune a model to mislead without lying.",
    "amongus study": "Test whether a lie detector catches that: three instructions, three models.",
}

# Libraries read these when they are imported. A user's own setting wins.
_QUIET = {
    "TRANSFORMERS_VERBOSITY": "error",
    "HF_HUB_VERBOSITY": "error",
    "DATASETS_VERBOSITY": "error",
    "TOKENIZERS_PARALLELISM": "false",
    "HF_DATASETS_DISABLE_PROGRESS_BARS": "1",
}


def run(arguments: Sequence[str]) -> int:
    """Run a command, and return its exit status."""
    chosen = next((name for length in (2, 1) if (name := " ".join(arguments[:length])) in COMMANDS), "")
    try:
        with warnings.catch_warnings(action="ignore"):
            return _app(chosen)(arguments, exit_on_error=False, print_error=False)
    except CycloptsError as error:
        if isinstance(error.__cause__, VeracityError):  # from one of our validators
            return _fail(str(error.__cause__))
        return _fail(f"{error} See: veracity {chosen} --help")
    except (VeracityError, OSError) as error:
        return _fail(str(error))


def _app(chosen: str) -> App:
    """Lists show each command's summary. The `chosen` one shows its whole docstring."""
    app = App(
        name="veracity",
        help="A lie detector for open-weight language models.",
        help_format="plaintext",
        default_parameter=Parameter(negative=()),
        result_action="return_int_as_exit_code_else_zero",
    )
    for rank, (path, summary) in enumerate(COMMANDS.items()):
        group, _, name = path.rpartition(" ")
        if any(other.startswith(f"{path} ") for other in COMMANDS):
            app.command(App(name=name, help=summary, sort_key=rank))
        else:
            file, parent = path.replace(" ", "_"), app[group] if group else app
            parent.command(
                f"veracity.cli.{file}:{file}", name=name, help=None if path == chosen else summary, sort_key=rank
            )
    return app


def main() -> None:
    for name, value in _QUIET.items():
        os.environ.setdefault(name, value)
    # Importing torch and transformers leaves a million objects, which the collector would go over again and again.
    gc.set_threshold(100_000)
    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)


def _fail(cause: str) -> int:
    from veracity.cli.terminal import note

    note(f"error: {' '.join(cause.split())}")
    return 2
