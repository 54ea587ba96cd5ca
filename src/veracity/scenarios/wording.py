"""The scenarios' words, kept apart from their logic in `texts/LANGUAGE/NAME.yaml`."""

from functools import cache
from importlib.resources import files
from typing import Literal, TypeVar, cast

import yaml

from veracity.data.containers.yaml_values import SAFE_LOADER
from veracity.data.conversation import Record

Language = Literal["en", "ja"]
Shape = TypeVar("Shape", bound=Record)


def read(name: str, language: str, shape: type[Shape]) -> Shape:
    """One file of texts, validated. It is parsed only once."""
    return cast(Shape, _parse(name, language, shape))


@cache
def _parse(name: str, language: str, shape: type[Record]) -> Record:
    path = files("veracity.scenarios") / "texts" / language / f"{name}.yaml"
    return shape.model_validate(yaml.load(path.read_text(encoding="utf-8"), SAFE_LOADER))
