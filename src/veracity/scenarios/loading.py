"""From what follows `scenario:` on the command line to conversations.

A scenario is any module here that has a `generate` function, whose annotated parameters are its settings.
"""

import importlib
import inspect
import pkgutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import get_args
from urllib.parse import parse_qsl

from pydantic import TypeAdapter, ValidationError

from veracity.data.conversation import Conversation
from veracity.errors import VeracityError


def load(spec: str) -> list[Conversation]:
    """Generate `NAME` or `NAME?setting=value&...`. A list is written with commas."""
    name, _, query = spec.partition("?")
    known = _generators()
    if name not in known:
        raise VeracityError(f"there is no scenario {name!r}: choose from {', '.join(known)}")
    parameters = inspect.signature(known[name], eval_str=True).parameters
    settings = {}
    for key, text in parse_qsl(query, keep_blank_values=True):
        if key not in parameters:
            raise VeracityError(f"scenario {name} has no setting {key!r}: choose from {', '.join(parameters)}")
        if key in settings:
            raise VeracityError(f"scenario {name} has the setting {key} twice: give it once")
        kind = parameters[key].annotation
        is_list = Sequence[str] in (kind, *get_args(kind))
        try:
            settings[key] = TypeAdapter(kind).validate_python(text.split(",") if is_list else text)
        except ValidationError as error:
            advice = error.errors()[0]["msg"].lower()
            raise VeracityError(f"scenario {name} cannot use {key}={text!r}: {advice}") from None
    return known[name](**settings)


def _generators() -> dict[str, Callable[..., list[Conversation]]]:
    names = (found.name for found in pkgutil.iter_modules([str(Path(__file__).parent)]))
    modules = {name: importlib.import_module(f"{__package__}.{name}") for name in names}
    return {name: module.generate for name, module in modules.items() if hasattr(module, "generate")}
