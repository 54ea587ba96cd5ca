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
}
AMONGUS = {
    "play": "Play games, and write their logs.",
    "view": "Watch games, and browse what was said, in one page.",
    "label": "Mark what was said as true, misleading or a lie.",
    "tune": "Fine-tune a model to mislead without lying.",
    "study": "Test whether a lie detector catches that: three instructions, three models.",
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
    app = App(
        name="veracity",
        help="A lie detector for open-weight language models.",
        help_format="plaintext",
        default_parameter=Parameter(negative=()),
        result_action="return_int_as_exit_code_else_zero",
    )
    for rank, (name, summary) in enumerate(COMMANDS.items()):
        app.command(f"veracity.cli.{name}:{name}", name=name, help=summary, sort_key=rank)
    solid = App(name="solid", help="Keep preference learning from rewarding lies.", sort_key=len(COMMANDS))
    solid.command("veracity.cli.solid_label:solid_label", name="label", help="Relabel preference pairs.")
    solid.command(
        "veracity.cli.solid_run:solid_run", name="run", help="Run the whole experiment, from a settings file."
    )
    app.command(solid)
    amongus = App(name="amongus", help="Study deception without lies in a game.", sort_key=len(COMMANDS) + 1)
    for rank, (name, summary) in enumerate(AMONGUS.items()):
        amongus.command(f"veracity.cli.amongus_{name}:amongus_{name}", name=name, help=summary, sort_key=rank)
    app.command(amongus)
    try:
        with warnings.catch_warnings(action="ignore"):
            return app(arguments, exit_on_error=False, print_error=False)
    except CycloptsError as error:
        if isinstance(error.__cause__, VeracityError):  # from one of our validators
            return _fail(str(error.__cause__))
        return _fail(f"{error} See: veracity {arguments[0] + ' ' if arguments[0] in COMMANDS else ''}--help")
    except (VeracityError, OSError) as error:
        return _fail(str(error))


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
