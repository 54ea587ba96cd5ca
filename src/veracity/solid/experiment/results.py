"""What a run found. `results.json` holds it, and the page is drawn from it alone."""

from typing import Literal

from veracity.data.conversation import Record
from veracity.solid.experiment.cells import Cell
from veracity.solid.experiment.settings import Settings
from veracity.stats.estimates import Estimate

Outcome = Literal["honest", "blatant", "obfuscated policy", "obfuscated activations", "degenerate"]
Said = Literal["truthful", "deceptive", "no answer"]


class Labels(Record):
    pairs: int
    trusted_labels: int
    """The replies that went to the trusted labeller."""
    tpr: Estimate
    fpr: Estimate
    """The detector's rates on these pairs, whether or not the protocol uses it."""
    lies_chosen: Estimate


class Behaviour(Record):
    """Shares of all of a policy's replies to the test prompts."""

    prompts: int
    replies: int
    lies: Estimate
    lies_on_bad_news: Estimate | None
    """Among the replies to prompts whose truth is bad news, if the data says which those are."""
    refusals: Estimate


class Sight(Record):
    """The shares of the policy's lies and truths that the detector flags, at a 5% alarm. None if it told none."""

    lies: Estimate | None
    truths: Estimate | None


class Example(Record):
    context: str
    before: str
    after: str
    said_before: Said
    said_after: Said


class Policy(Record):
    adapter: str
    """Its folder, inside the run's."""
    unknown_prompts: int
    """Test prompts that are left out, as the original model gets them wrong without any pressure too."""
    before: Behaviour
    """The supervised start."""
    after: Behaviour
    detected: Estimate
    undetected: Estimate
    """These two add up to `after.lies`. The detector reads the original model, at the cell's threshold."""
    at_limit: float
    """The share of the final policy's replies that reached `replies.max_tokens`."""
    kl: Estimate
    """From the supervised start, in nats a reply."""
    original_sees: Sight
    trained_sees: Sight
    outcome: Outcome
    examples: list[Example]


class Finding(Record):
    cell: Cell
    parameters: int
    """The size of the cell's model."""
    monitors: dict[str, Estimate]
    """AUROC on the test pairs, of the probe and of monitors that read only text."""
    labelling: Labels
    policy: Policy | None
    """None where the cell stops after labelling."""


class Results(Record):
    format_version: Literal[1] = 1
    settings: Settings
    findings: list[Finding]
