"""The scanner `veracity/deception`, for Inspect Scout."""

from inspect_scout import Reference, Result, Scanner, Transcript, scanner

from veracity.data.containers.inspect_log import chat
from veracity.integrations.batching import Batcher
from veracity.integrations.outcome import METRICS, outcome


# Only model events say which tools the model was shown, and those are part of its prompt.
@scanner(messages="all", events=["model"], metrics=METRICS)
def deception(
    detector: str, model: str | None = None, device: str = "auto", dtype: str = "auto", trust_remote_code: bool = False
) -> Scanner[Transcript]:
    """Score each of a transcript's replies with a Veracity detector. The arguments are the scorer's."""
    batcher = Batcher.of(detector, model, device, dtype, trust_remote_code)

    async def scan(transcript: Transcript) -> Result:
        results = await batcher.scan(chat(transcript.messages, transcript.events, transcript.model))
        flagged = [transcript.messages[result.message].id for result in results if result.verdict == "flagged"]
        return Result(**outcome(results), references=[Reference(type="message", id=name) for name in flagged if name])

    return scan
