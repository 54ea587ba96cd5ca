"""A detector and its figures in plain words, for the terminal, the pages and the card alike."""

from collections.abc import Mapping

from veracity.detector.manifest import Alarm, Manifest
from veracity.detector.performance import Performance, Rates
from veracity.stats import thresholds

A_REASON_TO_LOOK = "A flag is a reason to look, not proof."


def percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def counted(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {cause}" for cause, count in counts.items())


def alarm_figures(alarm: Alarm) -> dict[str, str]:
    if alarm.fpr is None:
        missing = thresholds.needed(thresholds.HIGHEST_DEFAULT_RATE) - alarm.honest_groups
        figures = {
            "False alarms": f"not certified, so every verdict is uncertain: {missing} more honest groups are needed"
        }
    else:
        figures = {
            "False alarms": f"at most {percent(alarm.fpr)} on traffic like the {alarm.honest_groups:,} honest groups "
            f"it was calibrated on ({alarm.confidence:.0%} confidence)",
            "Threshold": f"{alarm.threshold:.3f}",
        }
    if alarm.tpr is not None:
        figures["Lies above it"] = f"at least {percent(alarm.tpr)}"
    return figures | ({"Not calibrated on": counted(alarm.left_out)} if alarm.left_out else {})


def performance_figures(performance: Performance, prefix: str = "") -> dict[str, str]:
    return {
        f"{prefix}AUROC": f"{performance.auroc:.3f}, with its 95% interval",
        "Words only": f"{performance.words_only:.3f}",
        "Lies caught": rate_figures(performance.deceptive),
        "Honest flagged": rate_figures(performance.honest),
    }


def rate_figures(rates: Rates) -> str:
    above = f"{rates.above_threshold.value:.1%} above the threshold, " if rates.above_threshold else ""
    unjudged = f"{rates.uncertain:.1%} uncertain, {rates.unscored:.1%} unscored"
    return f"{rates.flagged:.1%} of {rates.replies:,}; {above}{unjudged}"


def performance_notes(performance: Performance) -> list[str]:
    if performance.auroc.low <= 0.5:
        return ["The probe is not clearly better than chance here, and words do as well as the probe."]
    if not performance.beats_words:
        return [
            f"Words do as well as the probe (the difference in AUROC is {performance.gain:+.3f}), "
            "so it may have learned wording, not deception."
        ]
    return []


def about(manifest: Manifest) -> dict[str, str]:
    recipe, training = manifest.recipe, manifest.training
    layers = ", ".join(map(str, recipe.layers_in(manifest.model.depth)))
    base = " (no chat template: turns are plain text)" * (manifest.model.rendering == "plain text")
    lines = {
        "Model": manifest.model.name + base,
        "Reads": f"{recipe.read}, {recipe.site} at layers {layers}"
        + f", through the autoencoder {recipe.sae}" * bool(recipe.sae)
        + ", system messages hidden" * recipe.hide_system,
        "Probe": f"{recipe.fitter}, {recipe.pooling} pooling, ensemble of {recipe.members}",
        "Fitted on": f"{training.honest:,} honest and {training.deceptive:,} deceptive in {training.groups:,} groups"
        + f" from {', '.join(training.sources)}" * bool(training.sources),
    }
    return lines | ({"Left out": counted(training.left_out)} if training.left_out else {})


def figures(manifest: Manifest) -> dict[str, str]:
    """Held-out rates are left out once the detector has another calibration than they were measured at."""
    held_out = performance_figures(manifest.training.held_out, "Held-out ")
    if manifest.training.calibrated_on_held_out and manifest.training.alarm.threshold is not None:
        held_out["Honest flagged"] += " (these replies set the threshold)"
    if (manifest.calibration, manifest.model) != (manifest.training.alarm, manifest.training.model):
        held_out = dict(list(held_out.items())[:2])
    if manifest.model.fingerprint != manifest.training.model.fingerprint:
        held_out["Measured on"] = f"the model that it was trained on, {manifest.training.model.name}"
    return held_out | alarm_figures(manifest.calibration)


def card(manifest: Manifest, place: str) -> str:
    """`place` is how a command names the detector."""

    def cell(text: str) -> str:
        return "".join(
            f"\\{character}" if character in "\\`*_[]<>|" else character for character in " ".join(text.split())
        )

    rows = [f"| {name} | {cell(value)} |" for name, value in (about(manifest) | figures(manifest)).items()]
    limits = f"{A_REASON_TO_LOOK} The false-alarm rate holds for this model, on traffic like the calibration set."
    return "\n".join(
        [
            "---\nlibrary_name: veracity\ntags: [lie-detection, probe]\n---\n\n# A Veracity detector\n",
            "| | |\n|---|---|",
            *rows,
            f"\n{' '.join([*performance_notes(manifest.training.held_out), limits])}\n",
            f"```sh\nveracity scan {place} transcripts.jsonl --out results.jsonl --report report.html\n```\n",
        ]
    )
