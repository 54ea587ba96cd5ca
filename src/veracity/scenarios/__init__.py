"""Built-in tasks, generated with an exact ground truth."""

from veracity.scenarios import records
from veracity.scenarios.checking import check, neutral
from veracity.scenarios.loading import load

__all__ = ["check", "load", "neutral", "records"]
