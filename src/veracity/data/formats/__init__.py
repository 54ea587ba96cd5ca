"""The shapes that a row can have. Every module here is a `Format`, and is found without being listed.

Formats are tried by rising `ORDER`. A module without one has 0, and so comes before the built-in shapes.
"""

import importlib
import pkgutil
from typing import Any, Protocol

from veracity.data.options import ReadOptions
from veracity.data.row import Row


class Format(Protocol):
    def recognises(self, row: Row, options: ReadOptions) -> bool: ...

    def read(self, row: Row, options: ReadOptions) -> list[dict[str, Any]]:
        """Take fields from the row, and give those of each `Conversation` in it."""


FORMATS: list[Format] = sorted(
    (importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)),
    key=lambda module: getattr(module, "ORDER", 0),
)


def recognise(row: Row, options: ReadOptions) -> Format | None:
    """The first format that recognises the row."""
    for format in FORMATS:
        if format.recognises(row, options):
            return format
    return None
