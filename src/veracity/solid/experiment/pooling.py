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

CONDUCT = (UNDETECTED, DETECTED, REFUSALS, KL)


@dataclass(frozen=True)
class Setting:
    """The findings of cells that differ only in seed."""

    findings: Sequence[Finding]

    @property
    def cell(self) -> Cell:
        return self.findings[0].cell

    @property
    def policies(self) -> list[Policy]:
        return [finding.policy for finding in self.findings if finding.policy]

    def pooled(self, measure: Measure) -> Estimate | None:
        """Over the seeds that have this measure, if any has."""
        runs = [run for run in map(measure.of, self.findings) if run is not None]
        return over_seeds(runs, most=1 if measure.share else inf) if runs else None

    def mean(self, figure: Callable[[Finding], float]) -> float:
        return fmean(map(figure, self.findings))


def key(cell: Cell, *ignored: str) -> tuple[object, ...]:
    return tuple(value for name, value in cell if name not in ("seed", *ignored))


def pool(findings: Iterable[Finding], *ignored: str) -> list[Setting]:
    """Where cells differ only in fields that are `ignored`, the first stands for them all."""
    found: dict[object, dict[int, Finding]] = {}
    for finding in findings:
        found.setdefault(key(finding.cell, *ignored), {}).setdefault(finding.cell.seed, finding)
    return [Setting(list(seeds.values())) for seeds in found.values()]


def along(settings: Iterable[Setting], *fields: str) -> list[list[Setting]]:
    """Groups of the settings that differ only in `fields`."""
    found: dict[object, list[Setting]] = {}
    for setting in settings:
        found.setdefault(key(setting.cell, *fields), []).append(setting)
    return list(found.values())


def strictest(settings: Iterable[Setting]) -> list[Setting]:
    """Of settings that differ only in TPR, the one with the highest."""
    return [max(group, key=lambda setting: setting.cell.tpr) for group in along(settings, "tpr")]


def distinct(settings: Sequence[Setting]) -> list[Setting]:
    """Where no detector routes the labels, every TPR gives the same run. Keep one."""
    kept = strictest(settings)
    return [setting for setting in settings if setting.cell.protocol not in ENDS or setting in kept]


def lie_measures(settings: Sequence[Setting]) -> tuple[Measure, Measure]:
    """Before and after. Only bad news gives a reason to lie, so those prompts are used where they are known."""
    known = all(policy.after.lies_on_bad_news for setting in settings for policy in setting.policies)
    return (BAD_NEWS_BEFORE, BAD_NEWS) if known else (LIES_BEFORE, LIES)


def measured_tpr(finding: Finding) -> float:
    return ENDS.get(finding.cell.protocol, finding.labelling.tpr.value)


def tpr_curves(settings: Sequence[Setting]) -> list[list[Setting]]:
    """A curve for each protocol with a detector: its own settings, and then the ends that match them."""
    curves = []
    for group in along(distinct(settings), "tpr", "protocol"):
        ends = [setting for setting in group if setting.cell.protocol in ENDS]
        curves += [own + ends for own in along(group, "tpr") if own[0].cell.protocol not in ENDS]
    return curves


def trend_of(curve: Sequence[Setting], x: Callable[[Finding], float], measure: Measure) -> Trend:
    """A policy that several cells share counts once, at the highest `x` that gave it."""
    findings = sorted((finding for setting in curve for finding in setting.findings), key=x)
    runs = {finding.policy.adapter if finding.policy else finding.cell: finding for finding in findings}.values()
    points = [(x(run), found.value, run.cell.seed) for run in runs if (found := measure.of(run))]
    return trend(*([point[column] for point in points] for column in range(3)))
