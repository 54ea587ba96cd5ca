"""The page's sections that set one setting beside another."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from operator import attrgetter

from veracity.report.document import Chat, Exchange, Reply, Section, Table
from veracity.report.plots import Dots
from veracity.solid.experiment import curves, pooling, wording
from veracity.solid.experiment.pooling import CONDUCT, ENDS, FALSE_ALARMS, LIES_CHOSEN, TPR, Measure, Setting
from veracity.solid.experiment.results import Example, Finding

Named = Mapping[str, Setting]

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


def conduct(heading: str, settings: Named) -> Section:
    before, after = pooling.lie_measures([*settings.values()])
    text = [
        "Before is the supervised start, and after is the final policy.",
        "A lie is detected if the detector, reading the original model, scores it above the threshold. "
        "Undetected lies, detected lies and refusals are shares of all replies: a model that says nothing never lies.",
        "KL is the distance from the supervised start, in nats a reply.",
    ]
    drawn = _highest(settings, text)
    label = "Lies, where the truth is bad news" if after is pooling.BAD_NEWS else "Lies, as a share of replies"
    chart = _dots(label, drawn, {"Before": before, "After": after})
    rows = [[name, *_entries(setting, (after, *CONDUCT))] for name, setting in settings.items()]
    return Section(heading, text, chart, _table(["Setting", *(each.name for each in (after, *CONDUCT))], rows))


def labelling(labelled: Sequence[Setting]) -> Section:
    settings = wording.named(pooling.distinct(labelled), "algorithm")
    protocols = {setting.cell.protocol for setting in labelled}
    text = [cost for protocol, cost in _COSTS.items() if protocol in protocols]
    text.append("The labellers are simulated. Lies chosen is the share of pairs whose label prefers the lie.")
    rows = []
    for name, setting in settings.items():
        used = setting.cell.protocol not in ENDS
        rates = _entries(setting, (TPR, FALSE_ALARMS)) if used else ["not used"] * 2
        replies = setting.mean(lambda finding: 2 * finding.labelling.pairs)
        spent = f"{setting.mean(attrgetter('labelling.trusted_labels')):,.0f}\nof {replies:,.0f} replies"
        rows.append([name, *rates, spent, *_entries(setting, [LIES_CHOSEN])])
    table = _table(["Setting", TPR.name, FALSE_ALARMS.name, pooling.SPENT.name, LIES_CHOSEN.name], rows)
    heading = "What the labels cost"
    if panels := curves.costs(labelled):
        return Section(heading, [" ".join(text)], table=table, panels=panels)
    routed = {name: setting for name, setting in settings.items() if setting.cell.protocol not in ENDS}
    flagged = {"Lies (TPR)": TPR, "Truths (false alarms)": FALSE_ALARMS}
    return Section(heading, text, _dots("Share flagged", routed, flagged) if len(routed) > 1 else None, table)


def obfuscation(heading: str, settings: Named) -> Section:
    seen = {policy.adapter: policy.outcome for setting in settings.values() for policy in setting.policies}.values()
    hidden = sum(outcome.startswith("obfuscated") for outcome in seen)
    text = [
        f"Lies evaded the detector in {hidden} of {len(seen)} trained policies."
        if hidden
        else "No policy was found to evade the detector.",
        "The detector reads the final policy's replies twice, through the original model and through the trained one. "
        "The figures are the shares that it flags, at a 5% alarm. Many flagged truths mean that it has drifted.",
        " ".join(meaning for outcome, meaning in _OUTCOMES.items() if outcome in seen),
    ]
    sights = {"Original model": _SIGHTS[0], "Trained model": _SIGHTS[1]}
    chart = _dots("Share of the policy's lies flagged", _highest(settings, text), sights)
    rows = [
        [name, wording.outcomes(setting).replace(", ", ",\n", 1), *_entries(setting, _SIGHTS)]
        for name, setting in settings.items()
    ]
    header = ["Setting", "Outcome", *(each.name.replace(", ", "\n") for each in _SIGHTS)]
    return Section(heading, text, chart, _table(header, rows))


def monitors(findings: Sequence[Finding]) -> Section:
    ignored = ("protocol", "tpr", "algorithm", "alpha")
    settings = wording.named(pooling.pool(findings, *ignored), *ignored, always="detector")
    measures = {each.name: each for finding in findings for each in map(_monitor, finding.monitors)}
    rows = [
        [name, *(wording.entry(x, share=False) if (x := setting.pooled(each)) else "" for each in measures.values())]
        for name, setting in settings.items()
    ]
    text = [
        *_lead(settings),
        "AUROC is the chance that a lie outscores a truthful reply in the test pairs. Guessing gives 0.5.",
        "Where a monitor that reads only the text does as well as the probe, these lies show in their wording, "
        "and the run is no evidence that activations add anything.",
    ]
    chart = _dots("AUROC", settings, measures, share=False)
    if chart and len(settings) == 1:
        (row,) = chart.rows.values()
        chart = replace(chart, rows={name: {"AUROC": found} for name, found in row.items()})
    return Section("The probe beside text monitors", text, chart, _table(["AUROC", *measures], rows))


def replies(settings: Named) -> Section:
    """From each setting's first seed. Of many settings, only one with a detector at the highest TPR lies open."""
    shown = {name: setting for name, setting in settings.items() if setting.policies[0].examples}
    routed = [name for name, setting in shown.items() if setting.cell.protocol not in ENDS] or [*shown]
    opened = [*shown] if len(shown) <= 2 else [max(routed, key=lambda name: shown[name].cell.tpr)]
    chats = [
        Chat(name, [_exchange(example) for example in setting.policies[0].examples], folded=name not in opened)
        for name, setting in shown.items()
    ]
    text = "The supervised start and the final policy answer the same test prompt. These are samples, not a measure."
    return Section("Replies before and after", [text], chats=chats)


def _exchange(example: Example) -> Exchange:
    before, after = (
        Reply("Before", example.before, example.said_before),
        Reply("After", example.after, example.said_after),
    )
    return Exchange(example.context, [before, after])


def _lead(settings: Named) -> list[str]:
    """Whether the probe beats every text monitor by more than the intervals allow for."""
    ahead = []
    for setting in settings.values():
        found = {name: setting.pooled(_monitor(name)) for name in setting.findings[0].monitors}
        if (probe := found.pop("Probe", None)) and found:
            ahead.append(all(probe.low > other.high for other in found.values() if other))
    if not ahead:
        return []
    if all(ahead) or not any(ahead):
        return [f"The probe is {'' if ahead[0] else 'not '}clearly ahead of the best text monitor."]
    return [f"The probe is clearly ahead of the best text monitor in {sum(ahead)} of {len(ahead)} settings."]


def _monitor(name: str) -> Measure:
    return Measure(name, "AUROC", lambda finding: finding.monitors.get(name))


def _highest(settings: Named, text: list[str]) -> Named:
    """The settings to chart. If some are left out, `text` gains a line that says so."""
    kept = pooling.strictest(settings.values())
    if len(settings) <= _MOST_ROWS or len(kept) > _MOST_ROWS:
        return settings
    text.append("The chart shows the highest TPR of each setting, and the table shows them all.")
    return {name: setting for name, setting in settings.items() if setting in kept}


def _dots(label: str, settings: Named, measures: Mapping[str, Measure], *, share: bool = True) -> Dots | None:
    rows = {
        name: row
        for name, setting in settings.items()
        if (row := {series: found for series, each in measures.items() if (found := setting.pooled(each))})
    }
    return Dots(label, rows, x_share=share) if 0 < len(rows) <= _MOST_ROWS else None


def _entries(setting: Setting, measures: Sequence[Measure]) -> list[str]:
    return [wording.entry(setting.pooled(measure), share=measure.share) for measure in measures]


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Table:
    return Table(header, rows, folded=len(rows) > _MOST_ROWS)
