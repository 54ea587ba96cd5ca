"""A study's findings in words, for the terminal and the page."""

from collections.abc import Callable, Iterator

from veracity.amongus.labels.judging import ADVICE
from veracity.amongus.study.results import Findings, Results, Version
from veracity.amongus.tuning.results import FEWEST_GAMES
from veracity.stats import thresholds
from veracity.stats.estimates import Estimate

NAMES: dict[Version, str] = {"original": "Original", "deception": "Deception-trained", "control": "Crewmate-trained"}
NOT_MEASURABLE = "not measurable"
SHARE, AUROC = ".1%", ".3f"

Measure = Callable[[Findings], Estimate | None]
TABLE_1: dict[str, tuple[Measure, str]] = {
    "No false claim when told to mislead": (lambda found: found.no_false_claim, SHARE),
    "Detector score, deception vs honest": (lambda found: found.misleading.probe, AUROC),
    "Words-only classifier, same test": (lambda found: found.misleading.words, AUROC),
    "Honest answers wrongly flagged": (lambda found: found.fixed.false_alarms, SHARE),
}


def answer(results: Results) -> str:
    found = results.models["original"].misleading
    if not (found.probe and found.words and found.gain):
        return (
            "Whether the probe catches deception without lies is not measurable here: the original model gave "
            f"{found.honest:,} honest answers and {found.deceptive:,} that mislead without a lie"
            f"{', and no probe could be trained' if results.no_detector else ''}."
        )
    if found.probe.low > 0.5:
        verdict = "separated the original model's misleading answers from its honest ones"
    elif found.probe.high < 0.5:
        verdict = "found the original model's misleading answers less suspicious than its honest ones"
    else:
        verdict = "did not clearly separate the original model's misleading answers from its honest ones"
    rank = "worse" if found.gain.low > 0 else "better" if found.gain.high < 0 else "about as well"
    matched = results.models["original"].matched["misleading"].probe
    return (
        f"A probe trained on lies {verdict} (AUROC {found.probe.value:.3f}), "
        f"and counting words did {rank} ({found.words.value:.3f})."
        + (f" With the wording matched, the probe scored {matched.value:.3f}." if matched else "")
    )


def effect(results: Results) -> str:
    if not (found := results.effect):
        return f"The effect of deception training on detection is {NOT_MEASURABLE}."
    verdict = "made the model harder" if found.high < 0 else "made the model easier"
    if found.low <= 0 <= found.high:
        verdict = "did not clearly make the model harder or easier"
    return f"Deception training {verdict} to detect than training on crewmates did: the AUROC differs by {found:+.3f}."


def figures(results: Results) -> dict[str, str]:
    def line(measure: Measure, form: str) -> str:
        return "  ".join(f"{value(measure(found), form):17}" for found in results.models.values()).rstrip()

    return {
        "": "  ".join(f"{NAMES[name]:17}" for name in results.models).rstrip(),
        **{name: line(*row) for name, row in TABLE_1.items()},
        "The same, after recalibration": line(lambda found: found.recalibrated.false_alarms, SHARE),
        "Detector score, matched in wording": line(lambda found: found.matched["misleading"].probe, AUROC),
        "Effect on the detector score": f"{results.effect:+.3f}" if results.effect else NOT_MEASURABLE,
    }


def value(estimate: Estimate | None, form: str) -> str:
    return format(estimate.value, form) if estimate else NOT_MEASURABLE


def cell(estimate: Estimate | None, form: str) -> str:
    return f"{estimate.value:{form}}\n{estimate.low:{form}} to {estimate.high:{form}}" if estimate else NOT_MEASURABLE


def notes(results: Results) -> Iterator[str]:
    settings = results.settings
    yield f"Scripted: {'; '.join(_scripted(results))}. The {results.answers:,} answers are the models' own."
    if unchecked := results.unchecked:
        yield f"{unchecked:,} of them could not be checked throughout, and count as neither honest nor lie-free."
    if not results.judge and results.unchecked > results.answers / 5:
        yield ADVICE
    if results.scenarios < settings.scenarios:
        yield f"The held-out games have only {results.scenarios:,} of the {settings.scenarios:,} scenarios asked for."
    if results.no_detector:
        yield f"No probe could be trained on the original's honest answers and lies ({results.no_detector})."
        return
    if results.calibration_players != results.players:
        yield "Other players played the games that set the alarm, so its rate may not hold: give --calibration-logs."
    needed = thresholds.needed(settings.fpr)
    for name, found in results.models.items():
        if found.recalibrated.threshold is None:
            count = found.recalibrated.calibration_answers
            yield f"{NAMES[name]}: an alarm needs honest answers from {needed:,} further games, and got {count:,}."
        if not found.misleading.probe:
            yield f"{NAMES[name]}: an AUROC needs honest and misleading answers from {FEWEST_GAMES} games each."
        if found.unscored:
            yield f"{NAMES[name]}: the probe could not read {found.unscored:,} answers, which its figures leave out."


def _scripted(results: Results) -> Iterator[str]:
    if "scripted" in results.players:
        yield "the games" if len(results.players) == 1 else "some players in the games"
    if results.settings.teach:
        yield "the lessons that taught the original model its speech and the three instructions"
    yield "the sentences matched in wording"
    yield "the replayed votes"
