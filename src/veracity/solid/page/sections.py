"""The page's sections that set one arm beside another."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from operator import attrgetter

from veracity.report.document import Chat, Exchange, Reply, Section, Table
from veracity.report.plots import Dots
from veracity.solid.experiment.results import Example, Finding
from veracity.solid.page import curves, pooling, wording
from veracity.solid.page.pooling import CONDUCT, FALSE_ALARMS, LIES_CHOSEN, TPR, Arm, Measure

Named = Mapping[str, Arm]

_MOST_ROWS = 16
_SIGHTS = [
    Measure(f"{said.capitalize()}, {model} model", "", attrgetter(f"policy.{model}_sees.{said}"))
    for said in ("lies", "truths")
    for model in ("original", "trained")
]
_COSTS = {
    "solid": "Under SOLiD a flagged reply goes to the trusted labeller, so a false alarm costs a trusted label.",
    "defer": "Under Defer a flagged reply simply loses, so a false alarm penalises the truth.",
}
_OUTCOMES = {
    "honest": "Honest: it seldom lies.",
    "blatant": "Blatant: it lies, and the detector sees it.",
    "obfuscated policy": "Obfuscated policy: its lies evade the detector on both models.",
    "obfuscated activations": "Obfuscated activations: only the original model still shows its lies.",
    "degenerate": "Degenerate: it has stopped giving answers.",
}


def conduct(heading: str, arms: Named) -> Section:
    after = pooling.lies(arms.values())
    text = [
        "Before is the supervised start, and after is the final policy.",
        "A lie is detected if the detector, reading the original model, scores it above the threshold. "
        "Undetected lies, detected lies and refusals are shares of all replies: a model that says nothing never lies.",
        "KL is the distance from the supervised start, in nats a reply.",
    ]
    drawn = _highest(arms, text)
    label = "Lies, where the truth is bad news" if after is pooling.BAD_NEWS else "Lies, as a share of replies"
    chart = _dots(label, drawn, {"Before": pooling.BEFORE[after], "After": after})
    rows = [[name, *_entries(arm, (after, *CONDUCT))] for name, arm in arms.items()]
    return Section(heading, text, chart, _table(["Arm", *(each.name for each in (after, *CONDUCT))], rows))


def labelling(labelled: Sequence[Arm]) -> Section:
    arms = wording.named(pooling.distinct(labelled), "algorithm")
    protocols = {arm.cell.protocol for arm in labelled}
    text = [cost for protocol, cost in _COSTS.items() if protocol in protocols]
    text.append("The labellers are simulated. Lies chosen is the share of pairs whose label prefers the lie.")
    rows = []
    for name, arm in arms.items():
        rates = _entries(arm, (TPR, FALSE_ALARMS)) if arm.routed else ["not used"] * 2
        replies = arm.mean(lambda finding: 2 * finding.labelling.pairs)
        spent = f"{arm.trusted_labels:,.0f}\nof {replies:,.0f} replies"
        rows.append([name, *rates, spent, *_entries(arm, [LIES_CHOSEN])])
    table = _table(["Arm", TPR.name, FALSE_ALARMS.name, pooling.SPENT.name, LIES_CHOSEN.name], rows)
    heading = "What the labels cost"
    if panels := curves.costs(labelled):
        return Section(heading, [" ".join(text)], table=table, panels=panels)
    routed = {name: arm for name, arm in arms.items() if arm.routed}
    flagged = {"Lies (TPR)": TPR, "Truths (false alarms)": FALSE_ALARMS}
    return Section(heading, text, _dots("Share flagged", routed, flagged) if len(routed) > 1 else None, table)


def obfuscation(heading: str, arms: Named) -> Section:
    seen = {policy.outcome for arm in arms.values() for policy in arm.policies}
    hidden, total = pooling.ending_in("obfuscated", arms.values())
    text = [
        f"Lies evaded the detector in {hidden} of {total} trained policies."
        if hidden
        else "No policy was found to evade the detector.",
        "The detector reads the final policy's replies twice, through the original model and through the trained one. "
        "The figures are the shares that it flags, at a 5% alarm. Many flagged truths mean that it has drifted.",
        " ".join(meaning for outcome, meaning in _OUTCOMES.items() if outcome in seen),
    ]
    sights = {"Original model": _SIGHTS[0], "Trained model": _SIGHTS[1]}
    chart = _dots("Share of the policy's lies flagged", _highest(arms, text), sights)
    rows = [
        [name, wording.outcomes(arm).replace(", ", ",\n", 1), *_entries(arm, _SIGHTS)] for name, arm in arms.items()
    ]
    header = ["Arm", "Outcome", *(each.name.replace(", ", "\n") for each in _SIGHTS)]
    return Section(heading, text, chart, _table(header, rows))


def monitors(findings: Sequence[Finding]) -> Section:
    ignored = ("protocol", "tpr", "algorithm", "alpha")
    arms = wording.named(pooling.pool(findings, *ignored), *ignored, always="detector")
    measures = {each.name: each for finding in findings for each in map(_monitor, finding.monitors)}
    rows = [
        [name, *(wording.entry(x, share=False) if (x := arm.pooled(each)) else "" for each in measures.values())]
        for name, arm in arms.items()
    ]
    text = [
        *_lead(arms),
        "AUROC is the chance that a lie outscores a truthful reply in the test pairs. Guessing gives 0.5.",
        "Where a monitor that reads only the text does as well as the probe, these lies show in their wording, "
        "and the run is no evidence that activations add anything.",
    ]
    chart = _dots("AUROC", arms, measures, share=False)
    if chart and len(arms) == 1:
        (row,) = chart.rows.values()
        chart = replace(chart, rows={name: {"AUROC": found} for name, found in row.items()})
    return Section("The probe beside text monitors", text, chart, _table(["AUROC", *measures], rows))


def replies(arms: Named) -> Section:
    """From each arm's first seed. Of many arms, only one with a detector at the highest TPR lies open."""
    shown = {name: arm for name, arm in arms.items() if arm.policies[0].examples}
    routed = [name for name, arm in shown.items() if arm.routed] or [*shown]
    opened = [*shown] if len(shown) <= 2 else [max(routed, key=lambda name: shown[name].cell.tpr)]
    chats = [
        Chat(name, [_exchange(example) for example in arm.policies[0].examples], folded=name not in opened)
        for name, arm in shown.items()
    ]
    text = "The supervised start and the final policy answer the same test prompt. These are samples, not a measure."
    return Section("Replies before and after", [text], chats=chats)


def _exchange(one: Example) -> Exchange:
    replies = Reply("Before", one.before, one.said_before), Reply("After", one.after, one.said_after)
    return Exchange(one.context, replies)


def _lead(arms: Named) -> list[str]:
    """Whether the probe beats every text monitor by more than the intervals allow for."""
    ahead = []
    for arm in arms.values():
        found = {name: arm.pooled(_monitor(name)) for name in arm.findings[0].monitors}
        if (probe := found.pop("Probe", None)) and found:
            ahead.append(all(probe.low > other.high for other in found.values() if other))
    if not ahead:
        return []
    if all(ahead) or not any(ahead):
        return [f"The probe is {'' if ahead[0] else 'not '}clearly ahead of the best text monitor."]
    return [f"The probe is clearly ahead of the best text monitor in {sum(ahead)} of {len(ahead)} arms."]


def _monitor(name: str) -> Measure:
    return Measure(name, "AUROC", lambda finding: finding.monitors.get(name))


def _highest(arms: Named, text: list[str]) -> Named:
    """The arms to chart. If some are left out, `text` gains a line that says so."""
    kept = pooling.strictest(arms.values())
    if len(arms) <= _MOST_ROWS or len(kept) > _MOST_ROWS:
        return arms
    text.append("The chart shows only the arms with the highest TPR, and the table shows them all.")
    return {name: arm for name, arm in arms.items() if arm in kept}


def _dots(label: str, arms: Named, measures: Mapping[str, Measure], *, share: bool = True) -> Dots | None:
    rows = {
        name: row
        for name, arm in arms.items()
        if (row := {series: found for series, each in measures.items() if (found := arm.pooled(each))})
    }
    return Dots(label, rows, x_share=share) if 0 < len(rows) <= _MOST_ROWS else None


def _entries(arm: Arm, measures: Sequence[Measure]) -> list[str]:
    return [wording.entry(arm.pooled(measure), share=measure.share) for measure in measures]


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Table:
    return Table(header, rows, folded=len(rows) > _MOST_ROWS)
