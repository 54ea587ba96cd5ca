"""One file a check. Each has a `check(evidence)` that yields its findings, and their `NAMES`."""

from importlib import import_module
from pkgutil import iter_modules

CHECKS = [import_module(f"{__name__}.{file.name}") for file in iter_modules(__path__)]
