"""Settings files: TOML, checked by the record that holds the settings."""

import tomllib
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from veracity.data.conversation import Record
from veracity.errors import VeracityError, first_fault

Settings = TypeVar("Settings", bound=Record)


def read_settings(kind: type[Settings], file: Path | None, **changes: Any) -> Settings:
    """A table in the file changes only the keys that it names, and leaves the others at their defaults."""
    try:
        fields = tomllib.loads(file.read_text(encoding="utf-8-sig")) if file else {}
        defaults = {name: field.default for name, field in kind.model_fields.items()}
        return kind(**_over(defaults, fields) | changes)
    except ValidationError as error:
        raise VeracityError(f"{file or 'the options'}: {first_fault(error)}") from None
    except ValueError as error:
        raise VeracityError(f"{file} is not TOML: {error}") from None


def _over(defaults: dict[str, Any], table: dict[str, Any]) -> dict[str, Any]:
    """`table`, with each of its inner tables filled up from that setting's default."""
    return {
        name: dict(default) | _over(dict(default), value)
        if isinstance(default := defaults.get(name), Record) and isinstance(value, dict)
        else value
        for name, value in table.items()
    }
