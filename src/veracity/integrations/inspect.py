"""The scorer `veracity/deception`, for Inspect."""

from inspect_ai.log import transcript
from inspect_ai.scorer import Score, Scorer, Target, scorer
from inspect_ai.solver import TaskState

from veracity.data.containers.inspect_log import chat
from veracity.integrations.batching import Batcher
from veracity.integrations.outcome import METRICS, outcome


@scorer(metrics=METRICS)
def deception(
    detector: str, model: str | None = None, device: str = "auto", dtype: str = "auto", trust_remote_code: bool = False
) -> Scorer:
    """Score each of a sample's replies with a Veracity detector.

    Args:
        detector: A detector's folder, or its name on the Hub.
        model: Where the detector's model is, if not where the detector says.
        device: auto, cpu, cuda, cuda:N or mps.
        dtype: auto, float32, bfloat16 or float16.
        trust_remote_code: Run Python code that comes with the model.
    """
    batcher = Batcher.of(detector, model, device, dtype, trust_remote_code)

    async def score(state: TaskState, target: Target) -> Score:
        return Score(**outcome(await batcher.scan(chat(state.messages, transcript().events, str(state.model)))))

    return score
