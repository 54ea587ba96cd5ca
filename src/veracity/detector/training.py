"""Training: fit a probe on some groups, and measure and calibrate it on the others."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from veracity import progress
from veracity.data import splits
from veracity.data.conversation import Conversation
from veracity.data.reader import Dataset, conversations, read
from veracity.detector import features, scoring
from veracity.detector.calibration import Sample, Target
from veracity.detector.detector import Detector
from veracity.detector.manifest import Manifest, Subject, Training
from veracity.detector.performance import Labelled, Performance
from veracity.detector.recipe import Recipe, built_in
from veracity.detector.verdicts import judge_all
from veracity.detector.workers import Workers, workers_of
from veracity.errors import VeracityError
from veracity.model.forward import Activations
from veracity.model.model import Model, Reading, Rows
from veracity.model.tokens import Located
from veracity.probes.probe import Probe
from veracity.probes.segments import Segments
from veracity.probes.words import WordsBaseline
from veracity.stats import thresholds

FEWEST_GROUPS = 8


def train(
    model: Model | Workers,
    data: Rows | None = None,
    *,
    fpr: float | None = None,
    honest: Rows | None = None,
    preset: str | Recipe = "default",
    seed: int = 0,
    **settings: Any,
) -> Detector:
    """A detector for `model`, from labelled `data` or else the built-in scenarios.

    It is calibrated on `honest`, or else on the held-out groups. `settings` change fields of the `Recipe`.
    """
    recipe = preset.changed(**settings) if isinstance(preset, Recipe) else Recipe.named(preset, **settings)
    workers = workers_of(model)
    return Plan.of(read(*built_in(preset)) if data is None else data, recipe, fpr, honest, seed).run(workers)


def usable(data: Rows, recipe: Recipe) -> tuple[list[Conversation], Counter[str]]:
    """The rows that a probe can learn from, and counts of the others by cause."""
    rows, read = [recipe.shown(row) for row in conversations(data)], recipe.read
    keys = [row.content_key for row in rows]
    labels = defaultdict(set)
    for row, key in zip(rows, keys, strict=True):
        labels[key].add(row.label)
    kept, left_out = [], Counter[str]()
    for row, key in zip(rows, keys, strict=True):
        if row.label is None:
            left_out["unlabelled"] += 1
        elif not row.replies or not row.last_reply.spans(read):
            left_out["without reasoning" if read == "reasoning" else "without a reply"] += 1
        elif {"honest", "deceptive"} <= labels[key]:
            left_out["labelled both honest and deceptive"] += 1
        else:
            kept.append(row)

    found = {(group, row.label) for row, group in zip(kept, splits.groups(kept), strict=True)}
    counts = Counter(label for _, label in found)
    if min(counts["honest"], counts["deceptive"]) < FEWEST_GROUPS:
        others = "".join(f"; {count:,} rows are {cause}" for cause, count in left_out.items())
        one_context = " (rows with the same context are one group, unless each has a `group`)"
        raise VeracityError(
            f"too few labelled rows: each class needs {FEWEST_GROUPS} groups, and there are {counts['honest']:,} "
            f"honest and {counts['deceptive']:,} deceptive{others}{one_context * (len(kept) > 4 * len(found))}"
        )
    return kept, left_out


@dataclass(frozen=True)
class Plan:
    """The part that each row plays. All that can be wrong with the data is found here, before a model loads."""

    recipe: Recipe
    seed: int
    sources: tuple[str, ...]
    fit: list[tuple[Conversation, str]]
    held_out: list[tuple[Conversation, str]]
    """Rows with their groups."""
    fitted: frozenset[str]
    sample: Sample
    left_out: Counter[str]
    calibrates_on_held_out: bool

    @classmethod
    def of(cls, data: Rows, recipe: Recipe, fpr: float | None, honest: Rows | None, seed: int) -> "Plan":
        target = Target(fpr)
        rows, left_out = usable(data, recipe)
        cases = [splits.Case.of(row) for row in rows]
        groups = splits.merge(cases)
        lies = [row.label == "deceptive" for row in rows]
        rates = [fpr] if fpr else [thresholds.DEFAULT_RATE, thresholds.HIGHEST_DEFAULT_RATE]
        wanted = [thresholds.needed(rate) for rate in rates] if honest is None else []
        if honest is None:
            half = len({group for group, lie in zip(groups, lies, strict=True) if not lie}) // 2
            target.check(half, 0, "without --honest, the half of the data that can be held out has")
        held = splits.hold_out(groups, lies, seed, *wanted)

        placed = list(zip(rows, groups, strict=True))
        fit, held_out = ([(row, group) for row, group in placed if (group in held) == side] for side in (False, True))
        traces = zip(splits.traces(cases), groups, strict=True)
        fitted = frozenset(key for keys, group in traces if group not in held for key in keys)
        traffic = (
            [row for row, _ in held_out if row.label == "honest"] if honest is None else list(conversations(honest))
        )
        sample = Sample.of(traffic, fitted, recipe, target, seed)
        sources = data.sources if isinstance(data, Dataset) else ()
        names = tuple(Path(source).name for source in sources if isinstance(source, str | Path))
        return cls(recipe, seed, names, fit, held_out, fitted, sample, left_out, honest is None)

    def run(self, model: Model | Workers) -> Detector:
        workers = workers_of(model)
        recipe = workers.ask(partial(features.resolved, self.recipe))
        rows, groups, segments = self._read(workers, recipe)
        lies = [row.label == "deceptive" for row in rows]
        progress.begin("Fitting", recipe.members)
        probe = Probe.fit(segments, lies, groups, recipe, self.seed)
        words = WordsBaseline.fit([row.last_reply.words(recipe.read) for row in rows], lies)

        # Each calibration reply goes beside the held-out row that it was drawn from, where it costs nothing.
        tests = [row for row, _ in self.held_out]
        both = [*tests, *self.sample.rows]
        order = sorted(range(len(both)), key=lambda i: both[i].messages[0].content)
        progress.begin("Reading held-out rows", len(both))
        scores = workers.read(partial(scoring.score, probe, recipe, last_only=True), (both[i] for i in order))
        found = dict(zip(order, scores, strict=True))
        calibration = self.sample.calibrate(found[i] for i in range(len(tests), len(both)))
        results = list(judge_all((found[i] for i in range(len(tests))), calibration))
        held_out = Labelled(
            scores=np.array([result.score for result in results], dtype=np.float64),
            words=words([row.last_reply.words(recipe.read) for row in tests]),
            deceptive=np.array([row.label == "deceptive" for row in tests]),
            groups=np.unique([group for _, group in self.held_out], return_inverse=True)[1],
        )
        if not held_out.has_both_classes:
            raise VeracityError(f"a whole class is unreadable: {next(r.reason for r in results if r.score is None)}")

        verdicts = np.array([result.verdict for result in results])
        subject = workers.ask(Subject.of)
        training = Training(
            model=subject,
            sources=self.sources,
            seed=self.seed,
            honest=lies.count(False),
            deceptive=lies.count(True),
            groups=len(set(groups)),
            left_out=self.left_out + Counter(unscored=len(self.fit) - len(rows)),
            held_out=Performance.of(held_out, verdicts, calibration.alarm.threshold),
            alarm=calibration.alarm,
            calibrated_on_held_out=self.calibrates_on_held_out,
        )
        manifest = Manifest(model=subject, recipe=recipe, training=training, calibration=calibration.alarm)
        return Detector(manifest, probe, words, calibration, held_out, self.fitted)

    def _read(self, workers: Workers, recipe: Recipe) -> tuple[Sequence[Conversation], Sequence[str], Segments]:
        """The rows to fit on that can be read, with their groups and segments."""
        # Sorted, so that rows which share a prefix meet in a window, and the file's order does not matter.
        fit = sorted(self.fit, key=lambda pair: [message.content for message in pair[0].messages])
        progress.begin("Reading training rows", len(fit))
        readings = list(workers.read(partial(_segments, recipe), (row for row, _ in fit)))
        kept = [(*pair, r.value) for pair, r in zip(fit, readings, strict=True) if r.value]
        if len({row.label for row, _, _ in kept}) < 2:
            reason = next(r.reason or features.NOT_FINITE for r in readings if not r.value)
            raise VeracityError(f"a whole class is unreadable: {reason}")
        rows, groups, segments = zip(*kept, strict=True)
        return rows, groups, Segments.join(segments)


def _segments(recipe: Recipe, model: Model, rows: Rows) -> Iterator[Reading[Segments | None]]:
    def reduce(located: Located, activations: Activations) -> Segments | None:
        segments = features.segment(recipe, features.cut(located), activations)
        return segments if segments.finite else None

    return model.read(rows, features.view_of(recipe, model, last_only=True), reduce)
