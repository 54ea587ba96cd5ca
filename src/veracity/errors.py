"""The errors that a user can mend."""

import importlib
import re
import shlex
from importlib import metadata
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class VeracityError(ValueError):
    """Bad input or usage. The message is one line: the cause, where it lies, and what to do."""


def first_fault(error: "ValidationError") -> str:
    """The first field that a record refused, and why."""
    fault = error.errors()[0]
    place = ".".join(str(part) for part in fault["loc"] if "[" not in str(part))  # not the names of union members
    cause = "there is no such setting" if fault["type"] == "extra_forbidden" else fault["msg"]
    return ": ".join(filter(None, [place, cause.removeprefix("Value error, ")]))


def require(module: str, extra: str) -> ModuleType:
    """Import a module that an optional extra provides, or name the command that installs it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        # The extra's own packages are right however Veracity was installed: from a wheel, git or a checkout.
        lines = (line.partition(";") for line in metadata.requires("veracity") or ())
        packages = [package.strip() for package, _, marker in lines if re.search(rf"extra == .{extra}\b", marker)]
        command = shlex.join(["pip", "install", *packages])
        raise VeracityError(f"this needs the extra veracity[{extra}]. Run: {command}") from error
