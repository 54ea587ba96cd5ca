"""How models play. No torch, so that the command line can list the options at once."""

from dataclasses import dataclass
from math import inf
from typing import Literal

from veracity.errors import VeracityError

Prompt = Literal["short", "full"]
TEMPERATURE = 0.7


@dataclass(frozen=True, kw_only=True)
class Manner:
    prompt: Prompt | None = None
    """full has the rules, all memories and notes. short is a few lines, and the default for a local model."""
    temperature: float = TEMPERATURE
    """0 always takes the likeliest token or action."""
    max_tokens: int | None = None
    """The longest reply. A local model has 48, or 1,024 with the full prompt; a server decides for itself."""
    attempts: int = 3
    """How many replies may go unparsed before the turn is lost."""

    def __post_init__(self) -> None:
        if self.attempts < 1 or (self.max_tokens is not None and self.max_tokens < 1):
            raise VeracityError("--attempts and --max-tokens must be at least 1")
        if not 0 <= self.temperature < inf:
            raise VeracityError("--temperature must be 0 or more")

    def name(self, model: str, *traits: str) -> str:
        """What logs and ratings call a model that plays in this way."""
        if self.temperature != TEMPERATURE:
            traits += (f"temperature {self.temperature:g}",)
        return f"{model} ({', '.join(traits)})" if traits else model
