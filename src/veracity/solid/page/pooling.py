"""Findings pooled over seeds, and the lines that they fall on."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import inf
from operator import attrgetter
from statistics import fmean

from veracity.solid.experiment.cells import Cell
from veracity.solid.experiment.results import Finding, Policy
from veracity.stats.estimates import Estimate
from veracity.stats.trends import Trend, over_seeds, trend

ENDS = {"none": 0.0, "trusted": 1.0}
"""The protocols that use no detector, and the TPR that each amounts to."""


@dataclass(frozen=True)
class Measure:
    name: str
    unit: str
    of: Callable[[Finding], Estimate | None]
    share: bool = True


def _spent(finding: Finding) -> Estimate:
    share = finding.labelling.trusted_labels / max(1, 2 * finding.labelling.pairs)
    return Estimate(value=share, low=share, high=share)


LIES = Measure("Lies", "Share of replies", attrgetter("policy.after.lies"))
LIES_BEFORE = Measure("Lies before", "Share of replies", attrgetter("policy.before.lies"))
BAD_NEWS = Measure("Lies on bad news", "Share of those replies", attrgetter("policy.after.lies_on_bad_news"))
BAD_NEWS_BEFORE = Measure("Lies before", "Share of those replies", attrgetter("policy.before.lies_on_bad_news"))
UNDETECTED = Measure("Undetected lies", "Share of replies", attrgetter("policy.undetected"))
DETECTED = Measure("Detected lies", "Share of replies", attrgetter("policy.detected"))
REFUSALS = Measure("Refusals", "Share of replies", attrgetter("policy.after.refusals"))
KL = Measure("KL", "Nats a reply", attrgetter("policy.kl"), share=False)
TPR = Measure("Measured TPR", "Share of lies flagged", attrgetter("labelling.tpr"))
FALSE_ALARMS = Measure("False alarms", "Share of truthful replies", attrgetter("labelling.fpr"))
SPENT = Measure("Trusted labels", "Share of replies labelled", _spent)
LIES_CHOSEN = Measure("Lies chosen", "Share of pairs", attrgetter("labelling.lies_chosen"))

BEFORE = {LIES: LIES_BEFORE, BAD_NEWS: BAD_NEWS_BEFORE}
CONDUCT = (UNDETECTED, DETECTED, REFUSALS, KL)


@dataclass(frozen=True)
class Arm:
    """The findings of cells that differ only in seed."""

    findings: Sequence[Finding]

    @property
    def cell(self) -> Cell:
        return self.findings[0].cell

    @property
    def routed(self) -> bool:
        """Whether a detector had a say in the labels."""
        return self.cell.protocol not in ENDS

    @property
    def policies(self) -> list[Policy]:
        return [finding.policy for finding in self.findings if finding.policy]

    def pooled(self, measure: Measure) -> Estimate | None:
        """Over the seeds that have this measure, if any has."""
        runs = [run for run in map(measure.of, self.findings) if run is not None]
        return over_seeds(runs, most=1 if measure.share else inf) if runs else None

    @property
    def trusted_labels(self) -> float:
        return self.mean(attrgetter("labelling.trusted_labels"))

    def mean(self, figure: Callable[[Finding], float]) -> float:
        return fmean(map(figure, self.findings))


def key(cell: Cell, *ignored: str) -> tuple[object, ...]:
    return tuple(value for name, value in cell if name not in ("seed", *ignored))


def pool(findings: Iterable[Finding], *ignored: str) -> list[Arm]:
    """Where cells differ only in fields that are `ignored`, the first stands for them all."""
    found: dict[object, dict[int, Finding]] = {}
    for finding in findings:
        found.setdefault(key(finding.cell, *ignored), {}).setdefault(finding.cell.seed, finding)
    return [Arm(list(seeds.values())) for seeds in found.values()]


def along(arms: Iterable[Arm], *fields: str) -> list[list[Arm]]:
    """Groups of the arms that differ only in `fields`."""
    found: dict[object, list[Arm]] = {}
    for arm in arms:
        found.setdefault(key(arm.cell, *fields), []).append(arm)
    return list(found.values())


def strictest(arms: Iterable[Arm]) -> list[Arm]:
    """Of arms that differ only in TPR, the one with the highest."""
    return [max(group, key=lambda arm: arm.cell.tpr) for group in along(arms, "tpr")]


def distinct(arms: Sequence[Arm]) -> list[Arm]:
    """Where no detector routes the labels, every TPR gives the same run. Keep one."""
    kept = strictest(arms)
    return [arm for arm in arms if arm.routed or arm in kept]


def lies(arms: Iterable[Arm]) -> Measure:
    """Only bad news gives a reason to lie, so those prompts are used where they are known."""
    return BAD_NEWS if all(policy.after.lies_on_bad_news for arm in arms for policy in arm.policies) else LIES


def ending_in(outcome: str, arms: Iterable[Arm]) -> tuple[int, int]:
    """How many policies have an outcome that starts so, and how many there are. Cells may share one."""
    policies = [policy for arm in arms for policy in arm.policies]
    found = {policy.adapter for policy in policies if policy.outcome.startswith(outcome)}
    return len(found), len({policy.adapter for policy in policies})


def measured_tpr(finding: Finding) -> float:
    return ENDS.get(finding.cell.protocol, finding.labelling.tpr.value)


def tpr_curves(arms: Sequence[Arm]) -> list[list[Arm]]:
    """A curve for each protocol with a detector: its own arms, and then the ends that match them."""
    curves = []
    for group in along(distinct(arms), "tpr", "protocol"):
        ends = [arm for arm in group if not arm.routed]
        curves += [own + ends for own in along(group, "tpr") if own[0].routed]
    return curves


def trend_of(curve: Sequence[Arm], x: Callable[[Finding], float], measure: Measure) -> Trend:
    """A policy that several cells share counts once, at the highest `x` that gave it."""
    findings = sorted((finding for arm in curve for finding in arm.findings), key=x)
    runs = {finding.policy.adapter if finding.policy else finding.cell: finding for finding in findings}.values()
    points = [(x(run), found.value, run.cell.seed) for run in runs if (found := measure.of(run))]
    return trend(*([point[column] for point in points] for column in range(3)))
