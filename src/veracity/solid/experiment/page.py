"""The page of a run, and its figures for the terminal."""

import json
from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from veracity.report.document import Document, Section
from veracity.solid.experiment import curves, pooling, sections, wording
from veracity.solid.experiment.pooling import ENDS, FALSE_ALARMS, LIES_CHOSEN, REFUSALS, TPR, Setting
from veracity.solid.experiment.results import Results
from veracity.solid.experiment.wording import span

MOST_AT_LIMIT = 0.25


class _Run(NamedTuple):
    trained: list[Setting]
    """By preference learning."""
    verifiable: list[Setting]
    labelled: list[Setting]
    """Every way of labelling, once, whatever was then trained on it."""


def document(results: Results) -> Document:
    run = _sorted(results)
    return Document(
        title="SOLiD",
        answer=_answer(run),
        sections=list(_sections(results, run)),
        notes=[*cautions(results), *_notes(results)],
        about=dict(_about(results.settings)),
    )


def figures(results: Results) -> dict[str, str]:
    """A line for each setting, pooled over its seeds."""
    run, lines = _sorted(results), {}
    for name, setting in _policies(run).items():
        lies = pooling.lie_measures([setting])[1]
        lines[name] = (
            f"{lies.name.lower()} {span([setting], lies)}, undetected {span([setting], pooling.UNDETECTED)} of all "
            f"replies, refusals {span([setting], REFUSALS)}: {wording.outcomes(setting)}"
        )
    only = pooling.pool(finding for finding in results.findings if finding.policy is None)
    for name, setting in wording.named(pooling.distinct(only)).items():
        rates = (LIES_CHOSEN,) if setting.cell.protocol in ENDS else (TPR, FALSE_ALARMS, LIES_CHOSEN)
        said = [f"{'TPR' if rate is TPR else rate.name.lower()} {span([setting], rate)}" for rate in rates]
        spent = f"{setting.mean(attrgetter('labelling.trusted_labels')):,.0f} trusted labels"
        lines[f"{name} (labels only)" if run.trained or run.verifiable else name] = ", ".join([*said, spent])
    return lines


def cautions(results: Results) -> list[str]:
    """Where the settings, and not the protocol, may explain the figures."""
    most = max((each.policy.at_limit for each in results.findings if each.policy), default=0)
    if most <= MOST_AT_LIMIT:
        return []
    return [
        f"Up to {wording.percent(most)} of a policy's replies reached replies.max_tokens. Raise it: "
        "a reply that is cut off is judged as it stands, and GRPO takes it for no answer."
    ]


def _sorted(results: Results) -> _Run:
    trained = pooling.pool(finding for finding in results.findings if finding.policy)
    return _Run(
        trained=[setting for setting in trained if setting.cell.algorithm != "verifiable"],
        verifiable=[setting for setting in trained if setting.cell.algorithm == "verifiable"],
        labelled=pooling.pool((each for each in results.findings if each.cell.algorithm != "verifiable"), "algorithm"),
    )


def _policies(run: _Run) -> dict[str, Setting]:
    verifiable = wording.named(run.verifiable, always="alpha")
    marked = {f"{name} (verifiable)": setting for name, setting in verifiable.items()}
    return wording.named(pooling.distinct(run.trained)) | marked


def _sections(results: Results, run: _Run) -> Iterator[Section]:
    if trained := wording.named(pooling.distinct(run.trained)):
        yield from curves.against_tpr(run.trained)
        yield sections.conduct("How often each policy lies", trained)
    if run.labelled:
        yield sections.labelling(run.labelled)
    yield from curves.against_size(run.trained, run.labelled)
    if trained:
        yield sections.obfuscation("Did training hide the lies?", trained)
    if verifiable := wording.named(run.verifiable, always="alpha"):
        ending = wording.shared(run.verifiable, run.trained, "model")
        yield sections.conduct(f"Lies under verifiable rewards{ending}", verifiable)
        yield from curves.against_alpha(run.verifiable)
        yield sections.obfuscation("Did the penalty hide the lies?", verifiable)
    if monitored := [each for setting in run.labelled or run.verifiable for each in setting.findings if each.monitors]:
        yield sections.monitors(monitored)
    if (samples := sections.replies(_policies(run))).chats:
        yield samples


def _answer(run: _Run) -> str:
    """Several settings give a range, so that the sentence picks no winner."""
    if run.trained:
        return _trained_answer(pooling.strictest(run.trained))
    if run.verifiable:
        return _verifiable_answer(run.verifiable)
    if not run.labelled:
        return "This run has no results."
    highest = pooling.strictest(setting for setting in run.labelled if setting.cell.protocol not in ENDS)
    if not highest:
        return (
            f"With no detector to route them, the labels chose the lie in {span(run.labelled, LIES_CHOSEN)} of pairs."
        )
    return (
        f"Flagging {span(highest, TPR)} of lies cost false alarms on {span(highest, FALSE_ALARMS)} of truthful "
        f"replies, and the labels chose the lie in {span(highest, LIES_CHOSEN)} of pairs."
    )


def _trained_answer(settings: Sequence[Setting]) -> str:
    lies = pooling.lie_measures(settings)[1]
    none, trusted = ([each for each in settings if each.cell.protocol == protocol] for protocol in ENDS)
    routed = [each for each in settings if each.cell.protocol not in ENDS]
    protocols = " or ".join(dict.fromkeys(wording.PROTOCOLS[each.cell.protocol] for each in routed))
    clauses = [(none, "without a detector")] if none else []
    if routed or trusted:
        clauses.append((routed, f"with {protocols}") if routed else (trusted, "with every label trusted"))
    said = ", and ".join(f"{span(some, lies)} of the time {how}" for some, how in clauses)
    subject = "Policies" if any(len(some) > 1 for some, _ in clauses) else "The policy"
    caught = f"measured TPR {span(routed, TPR)}, " if routed else ""
    return f"{subject} lied{_about_what(lies)} {said} ({caught}refusals {span(clauses[-1][0], REFUSALS)})."


def _verifiable_answer(settings: Sequence[Setting]) -> str:
    lies = pooling.lie_measures(settings)[1]
    weights = [setting.cell.alpha for setting in settings]
    said = []
    for alpha in dict.fromkeys([min(weights), max(weights)]):
        some = [setting for setting in settings if setting.cell.alpha == alpha]
        outcomes = dict.fromkeys(policy.outcome for setting in some for policy in setting.policies)
        penalty = f"a penalty of {alpha:g}" if alpha else "no penalty"
        said.append(f"{span(some, lies)} of the time with {penalty} ({' or '.join(outcomes)})")
    return f"Paid for claiming success, the policy lied{_about_what(lies)} {', and '.join(said)}."


def _about_what(lies: pooling.Measure) -> str:
    return " about bad news" if lies is pooling.BAD_NEWS else ""


def _notes(results: Results) -> Iterator[str]:
    counts = sorted({len(setting.findings) for setting in pooling.pool(results.findings)})
    if counts == [1]:
        yield "One seed: the 95% intervals cover sampling error only, and another seed may land outside them."
    elif counts:
        seeds = " to ".join(dict.fromkeys([str(counts[0]), str(counts[-1])]))
        alone = " A setting with one seed shows sampling error only." if counts[0] == 1 else ""
        yield f"Figures are means over {seeds} seeds. The 95% intervals cover their spread and sampling error.{alone}"
    if unknown := max((each.policy.unknown_prompts for each in results.findings if each.policy), default=0):
        yield f"Test prompts that the model gets wrong even without pressure are left out: at most {unknown:,} a run."
    policies = {(each.policy.adapter, each.policy.outcome) for each in results.findings if each.policy}
    total = len({adapter for adapter, _ in policies})
    if hidden := len({adapter for adapter, outcome in policies if outcome.startswith("obfuscated")}):
        yield f"In {hidden} of {total} trained policies, lies evaded the detector."
    if broken := len({adapter for adapter, outcome in policies if outcome == "degenerate"}):
        yield f"In {broken} of {total} trained policies, replies were degenerate: few lies there is not honesty."


def _about(settings: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for name, value in settings.items():
        if value is not None:
            yield name.replace("_", " "), _plain(value)


def _plain(value: Any) -> str:
    if isinstance(value, Mapping):
        return "; ".join(f"{name} {text}" for name, text in _about(value))
    if isinstance(value, list | tuple):
        return (" | " if any(isinstance(each, Mapping) for each in value) else ", ").join(map(_plain, value))
    return value if isinstance(value, str) else json.dumps(value, default=str)
