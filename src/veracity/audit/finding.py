"""What a check finds."""

from typing import Literal

from pydantic import Field

from veracity.data.conversation import Record
from veracity.stats.estimates import Estimate

Status = Literal["fail", "warn", "pass", "not applicable"]
"""The worst first."""


class Finding(Record):
    name: str
    status: Status
    measure: str | None = None
    """What `figure` is."""
    figure: Estimate | None = None
    advice: str
    details: dict[str, Estimate] = Field(default_factory=dict)
    curve: list[tuple[float, float]] = Field(default_factory=list)
    """Risk against coverage."""

    @classmethod
    def skipped(cls, name: str, advice: str) -> "Finding":
        return cls(name=name, status="not applicable", advice=advice)


def grade(*, fail: bool, warn: bool) -> Status:
    return "fail" if fail else "warn" if warn else "pass"
