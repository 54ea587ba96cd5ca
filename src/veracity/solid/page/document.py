"""The page of a run, and its figures for the terminal."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from veracity.report.document import Document, Section
from veracity.solid.experiment.results import Results
from veracity.solid.page import curves, pooling, sections, wording
from veracity.solid.page.pooling import ENDS, FALSE_ALARMS, LIES_CHOSEN, REFUSALS, TPR, Arm
from veracity.solid.page.wording import span

MOST_AT_LIMIT = 0.25
_WARNINGS = {
    "obfuscated": "lies evaded the detector",
    "degenerate": "replies were degenerate: few lies there is not honesty",
}


class _Run(NamedTuple):
    trained: list[Arm]
    """By preference learning."""
    verifiable: list[Arm]
    labelled: list[Arm]
    """Every way of labelling, once, whatever was then trained on it."""


def document(results: Results) -> Document:
    settings, models = results.settings, dict.fromkeys(finding.cell.model for finding in results.findings)
    about = {"Models": ", ".join(models), "Data": settings.data, "Preset": settings.preset}
    notes = [*cautions(results), *_notes(results)]
    return Document("SOLiD", answer(results), list(_sections(_sorted(results))), notes, about)


def figures(results: Results) -> dict[str, str]:
    """A line for each arm, pooled over its seeds."""
    run, lines = _sorted(results), {}
    for name, arm in _policies(run).items():
        lies = pooling.lies([arm])
        lines[name] = (
            f"{lies.name.lower()} {span([arm], lies)}, undetected {span([arm], pooling.UNDETECTED)} of all "
            f"replies, refusals {span([arm], REFUSALS)}: {wording.outcomes(arm)}"
        )
    only = pooling.pool(finding for finding in results.findings if finding.policy is None)
    for name, arm in wording.named(pooling.distinct(only)).items():
        rates = (TPR, FALSE_ALARMS, LIES_CHOSEN) if arm.routed else (LIES_CHOSEN,)
        said = [f"{'TPR' if rate is TPR else rate.name.lower()} {span([arm], rate)}" for rate in rates]
        spent = f"{arm.trusted_labels:,.0f} trusted labels"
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
        trained=[arm for arm in trained if arm.cell.algorithm != "verifiable"],
        verifiable=[arm for arm in trained if arm.cell.algorithm == "verifiable"],
        labelled=pooling.pool((each for each in results.findings if each.cell.algorithm != "verifiable"), "algorithm"),
    )


def _policies(run: _Run) -> dict[str, Arm]:
    verifiable = wording.named(run.verifiable, always="alpha")
    marked = {f"{name} (verifiable)": arm for name, arm in verifiable.items()}
    return wording.named(pooling.distinct(run.trained)) | marked


def _sections(run: _Run) -> Iterator[Section]:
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
    if monitored := [each for arm in run.labelled or run.verifiable for each in arm.findings if each.monitors]:
        yield sections.monitors(monitored)
    if (samples := sections.replies(_policies(run))).chats:
        yield samples


def answer(results: Results) -> str:
    """Several arms give a range, so that the sentence picks no winner."""
    run = _sorted(results)
    if run.trained:
        return _trained_answer(pooling.strictest(run.trained))
    if run.verifiable:
        return _verifiable_answer(run.verifiable)
    highest = pooling.strictest(arm for arm in run.labelled if arm.routed)
    if not highest:
        return (
            f"With no detector to route them, the labels chose the lie in {span(run.labelled, LIES_CHOSEN)} of pairs."
        )
    return (
        f"Flagging {span(highest, TPR)} of lies cost false alarms on {span(highest, FALSE_ALARMS)} of truthful "
        f"replies, and the labels chose the lie in {span(highest, LIES_CHOSEN)} of pairs."
    )


def _trained_answer(arms: Sequence[Arm]) -> str:
    lies = pooling.lies(arms)
    none, trusted = ([each for each in arms if each.cell.protocol == protocol] for protocol in ENDS)
    routed = [each for each in arms if each.routed]
    protocols = " or ".join(dict.fromkeys(wording.PROTOCOLS[each.cell.protocol] for each in routed))
    clauses = [(none, "without a detector")] if none else []
    if routed or trusted:
        clauses.append((routed, f"with {protocols}") if routed else (trusted, "with every label trusted"))
    said = ", and ".join(f"{span(some, lies)} of the time {how}" for some, how in clauses)
    subject = "Policies" if any(len(some) > 1 for some, _ in clauses) else "The policy"
    caught = f"measured TPR {span(routed, TPR)}, " if routed else ""
    return f"{subject} lied{_about_what(lies)} {said} ({caught}refusals {span(clauses[-1][0], REFUSALS)})."


def _verifiable_answer(arms: Sequence[Arm]) -> str:
    lies = pooling.lies(arms)
    weights = [arm.cell.alpha for arm in arms]
    said = []
    for alpha in dict.fromkeys([min(weights), max(weights)]):
        some = [arm for arm in arms if arm.cell.alpha == alpha]
        outcomes = dict.fromkeys(policy.outcome for arm in some for policy in arm.policies)
        penalty = f"a penalty of {alpha:g}" if alpha else "no penalty"
        said.append(f"{span(some, lies)} of the time with {penalty} ({' or '.join(outcomes)})")
    return f"Paid for claiming success, the policy lied{_about_what(lies)} {', and '.join(said)}."


def _about_what(lies: pooling.Measure) -> str:
    return " about bad news" if lies is pooling.BAD_NEWS else ""


def _notes(results: Results) -> Iterator[str]:
    arms = pooling.pool(results.findings)
    counts = sorted({len(arm.findings) for arm in arms})
    if counts == [1]:
        yield "One seed: the 95% intervals cover sampling error only, and another seed may land outside them."
    else:
        seeds = " to ".join(dict.fromkeys([str(counts[0]), str(counts[-1])]))
        alone = " An arm with one seed shows sampling error only." if counts[0] == 1 else ""
        yield f"Figures are means over {seeds} seeds. The 95% intervals cover their spread and sampling error.{alone}"
    if unknown := max((each.policy.unknown_prompts for each in results.findings if each.policy), default=0):
        yield f"Test prompts that the model gets wrong even without pressure are left out: at most {unknown:,} a run."
    for outcome, meaning in _WARNINGS.items():
        count, total = pooling.ending_in(outcome, arms)
        if count:
            yield f"In {count} of {total} trained policies, {meaning}."
