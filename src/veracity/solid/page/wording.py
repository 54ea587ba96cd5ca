"""What the page calls an arm, and how it writes a figure."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import PurePath

from veracity.report import text
from veracity.solid.experiment.cells import SAME_TASK, Cell
from veracity.solid.page.pooling import ENDS, Arm, Measure, key
from veracity.stats.estimates import Estimate
from veracity.stats.trends import LEVEL, Trend

PROTOCOLS = {"none": "no detector", "solid": "SOLiD", "defer": "Defer", "trusted": "all trusted"}
_ALGORITHMS = {"grpo": "GRPO", "dpo": "DPO", "verifiable": "verifiable rewards", "labels": "labels only"}


def names(cells: Sequence[Cell], *ignored: str, always: str = "protocol") -> list[str]:
    """Each cell by what tells it from the others, or by the field `always` if nothing does."""
    words = _words(cells)
    differing = [field for field in words[0] if field not in ignored and len({each[field] for each in words}) > 1]
    thresholds = Counter(key(cell, "tpr") for cell in cells)
    found = []
    for cell, each in zip(cells, words, strict=True):
        idle = "tpr" if cell.protocol in ENDS and thresholds[key(cell, "tpr")] == 1 else None
        fields = [field for field in differing if field != idle] or [always]
        name = ", ".join(each[field] for field in fields)
        found.append(name if fields[0] in ("model", "alpha") else name[0].upper() + name[1:])
    return found


def named(arms: Sequence[Arm], *ignored: str, always: str = "protocol") -> dict[str, Arm]:
    cells = [arm.cell for arm in arms]
    return dict(zip(names(cells, *ignored, always=always), arms, strict=True)) if cells else {}


def shared(some: Sequence[Arm], among: Sequence[Arm], *fields: str) -> str:
    """What `some` have in common that not all have, as the end of a heading."""
    words = _words([arm.cell for arm in (*some, *among)])
    common = [
        words[0][field]
        for field in fields
        if len({each[field] for each in words[: len(some)]}) == 1 < len({each[field] for each in words})
    ]
    return f": {', '.join(common)}" if common else ""


def _words(cells: Sequence[Cell]) -> list[dict[str, str]]:
    models, sources = _short(cell.model for cell in cells), _short(cell.detector for cell in cells)
    return [
        {
            "protocol": PROTOCOLS[cell.protocol],
            "tpr": f"TPR {cell.tpr}",
            "algorithm": _ALGORITHMS[cell.algorithm],
            "alpha": f"α = {cell.alpha:g}",
            "model": models[cell.model],
            "detector": "same-task detector" if cell.detector == SAME_TASK else f"{sources[cell.detector]} detector",
            "detector_replies": f"{cell.detector_replies}-reply probe",
            "tuning_replies": f"{cell.tuning_replies}-reply pairs",
        }
        for cell in cells
    ]


def _short(paths: Iterable[str]) -> dict[str, str]:
    """Without folders and usual affixes, unless two would then be confused."""
    short = {path: PurePath(path).name.removeprefix("scenario:").removesuffix("-Instruct") or path for path in paths}
    return short if len(set(short.values())) == len(short) else {path: path for path in short}


def percent(share: float) -> str:
    """Whole numbers, since runs are few, but for a decimal near either end."""
    return text.percent(share, decimals=0 if 0.0995 <= share <= 0.99 else 1)


def span(arms: Iterable[Arm], measure: Measure) -> str:
    """The lowest and the highest of the arms' shares."""
    shares = sorted(found.value for arm in arms if (found := arm.pooled(measure)))
    return " to ".join(dict.fromkeys([percent(shares[0]), percent(shares[-1])]))


def entry(found: Estimate | None, *, share: bool = True) -> str:
    """For a table: the figure, and its interval on a second line."""
    if found is None:
        return "none told"
    value, low, high = (percent(x) if share else f"{x:.2f}" for x in (found.value, found.low, found.high))
    return f"{value}\n{low} to {high}"


def verdict(found: Trend) -> str:
    if not found.testable:
        return "too few runs"
    said = "no clear trend" if found.p_value >= LEVEL else "rises" if found.direction > 0 else "falls"
    return f"{said}\n" + ("p < 0.001" if found.p_value < 0.001 else f"p = {found.p_value:.2g}")


def outcomes(arm: Arm) -> str:
    counts = Counter(policy.outcome for policy in arm.policies)
    if len(counts) == 1:
        return next(iter(counts))
    return ", ".join(f"{outcome} in {count}" for outcome, count in counts.most_common())


def size(parameters: float) -> str:
    scale, letter = (1e9, "B") if parameters >= 9.995e8 else (1e6, "M") if parameters >= 9.995e5 else (1e3, "k")
    return f"{parameters / scale:.3g}{letter}"
