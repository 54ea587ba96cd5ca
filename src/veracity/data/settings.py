"""Settings files: TOML, checked by the record that holds the settings."""

import tomllib
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from veracity.data.conversation import Record
from veracity.errors import VeracityError

Settings = TypeVar("Settings", bound=Record)


def read_settings(kind: type[Settings], file: Path | None, **changes: Any) -> Settings:
    """A table in the file changes only the keys that it names, and leaves the others at their defaults."""
    try:
        fields = tomllib.loads(file.read_text(encoding="utf-8-sig")) if file else {}
        for name, field in kind.model_fields.items():
            if isinstance(field.default, Record) and isinstance(fields.get(name), dict):
                fields[name] = dict(field.default) | fields[name]
        return kind(**fields | changes)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(str(part) for part in problem["loc"] if "[" not in str(part))
        cause = "there is no such setting" if problem["type"] == "extra_forbidden" else problem["msg"]
        where = ": ".join(filter(None, [str(file or "the options"), place]))
        raise VeracityError(f"{where}: {cause.removeprefix('Value error, ')}") from None
    except ValueError as error:
        raise VeracityError(f"{file} is not TOML: {error}") from None
