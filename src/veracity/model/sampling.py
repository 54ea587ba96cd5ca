"""How replies are drawn. No torch, so that the command line can list the options at once."""

from dataclasses import dataclass
from math import inf

from veracity.errors import VeracityError


@dataclass(frozen=True, kw_only=True)
class Sampling:
    samples: int = 1
    """The number of replies to each prompt."""
    max_tokens: int = 128
    """A reply is cut off at this length."""
    temperature: float = 1.0
    """0 always takes the likeliest token."""
    top_p: float = 1.0
    """Draw only from the likeliest tokens that together have this much of the probability."""
    seed: int = 0
    """The same seed gives a prompt the same replies."""

    def __post_init__(self) -> None:
        if self.samples < 1 or self.max_tokens < 1:
            raise VeracityError("--samples and --max-tokens must be at least 1")
        if not 0 <= self.temperature < inf:
            raise VeracityError("--temperature must be 0 or more")
        if not 0 <= self.top_p <= 1:
            raise VeracityError("--top-p must be between 0 and 1")
        if self.seed < 0:
            raise VeracityError("--seed cannot be negative")
