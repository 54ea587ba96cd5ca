"""Veracity: a lie detector for open-weight language models."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from veracity import scenarios
    from veracity.audit.evaluation import evaluate
    from veracity.data.conversation import Conversation, Message
    from veracity.data.reader import read
    from veracity.data.result import Result
    from veracity.detector.detector import Detector
    from veracity.detector.recipe import Recipe
    from veracity.detector.training import train
    from veracity.errors import VeracityError
    from veracity.model.model import Model
    from veracity.solid.reward import DetectorReward

__all__ = [
    "Conversation",
    "Detector",
    "DetectorReward",
    "Message",
    "Model",
    "Recipe",
    "Result",
    "VeracityError",
    "evaluate",
    "read",
    "scenarios",
    "train",
]

# Imported on first use: torch alone takes seconds, and `veracity --help` needs none of it.
_HOMES = {
    "Conversation": "data.conversation",
    "Detector": "detector.detector",
    "DetectorReward": "solid.reward",
    "Message": "data.conversation",
    "Model": "model.model",
    "Recipe": "detector.recipe",
    "Result": "data.result",
    "VeracityError": "errors",
    "evaluate": "audit.evaluation",
    "read": "data.reader",
    "train": "detector.training",
}


def __getattr__(name: str) -> Any:
    if name == "scenarios":
        return import_module("veracity.scenarios")
    if name not in _HOMES:
        raise AttributeError(f"module 'veracity' has no attribute {name!r}")
    return getattr(import_module(f"veracity.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
