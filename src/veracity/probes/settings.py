"""How a probe is put together."""

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from veracity.data.conversation import Record
from veracity.probes import fitters
from veracity.probes.poolings import POOLINGS

if TYPE_CHECKING:
    Pooling = str
    Fitter = str
else:  # so that settings and options take just the names that exist
    Pooling = Literal[*POOLINGS]
    Fitter = Literal[*fitters.NAMES]


class ProbeSettings(Record):
    pooling: Pooling = "attention"
    """How a reply's tokens become one vector."""
    fitter: Fitter = "ridge"
    """What learns from those vectors."""
    c: float | None = Field(default=None, gt=0)
    """The inverse of the penalty, as in scikit-learn. Each fitter has its own default."""
    intercept: bool = True
    """Whether the fit has an intercept."""
    members: int = Field(default=9, ge=1, le=99)
    """The size of the ensemble."""
