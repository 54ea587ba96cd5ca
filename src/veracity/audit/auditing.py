"""An audit: every check, on labelled rows that the probe was not fitted on."""

from collections import Counter
from pathlib import Path
from typing import Literal, get_args

from veracity import progress
from veracity.audit.checks import CHECKS, overlap
from veracity.audit.evaluation import left_out_notes
from veracity.audit.evidence import Evidence
from veracity.audit.finding import Finding, Status
from veracity.data.conversation import Record
from veracity.detector import description
from veracity.detector.detector import Detector
from veracity.detector.training import FEWEST_GROUPS
from veracity.errors import VeracityError
from veracity.report.document import Document, Section, Table
from veracity.report.plots import Lines, Series


class Audit(Record):
    format_version: Literal[1] = 1
    checks: list[Finding]
    """The worst first."""
    replies: int
    left_out: dict[str, int]

    @property
    def counts(self) -> dict[str, int]:
        return {status: sum(check.status == status for check in self.checks) for status in get_args(Status)}

    @property
    def answer(self) -> str:
        counts = self.counts
        made = len(self.checks) - counts["not applicable"]
        if counts["fail"]:
            return f"Do not trust this detector yet: {counts['fail']} of {made} checks failed."
        return f"None of {made} checks failed" + (f", but {counts['warn']} gave a warning." if counts["warn"] else ".")

    @property
    def notes(self) -> list[str]:
        return left_out_notes(self.left_out)

    def write(self, path: Path, detector: Detector) -> None:
        about = description.about(detector.manifest) | {"Audited on": f"{self.replies:,} replies"}
        Document("Audit", self.answer, list(map(_section, self.checks)), self.notes, about, self.counts).write(path)


def audit(evidence: Evidence, left_out: Counter[str]) -> Audit:
    """`left_out` counts, by cause, the rows that are not in the evidence."""
    evidence.detector.check(evidence.model)
    if evidence.drift_model:
        evidence.detector.check_shape(evidence.drift_model)
    given, fitted, scored = len(evidence.given), sum(evidence.fitted), len(evidence.replies.rows)
    enough = evidence.replies.fewest_groups >= FEWEST_GROUPS
    if not enough and not fitted:
        raise VeracityError(f"too few of the rows can be read: {scored:,} of {given:,}. veracity scan says why")

    findings: list[Finding] = []
    for module in CHECKS:
        progress.begin(f"Checking {module.NAMES[0].replace('_', ' ')}")
        if enough or module is overlap:
            findings += module.check(evidence)
        else:
            findings += (Finding.skipped(name, "Too few rows are new to the probe.") for name in module.NAMES)
    findings.sort(key=lambda finding: get_args(Status).index(finding.status))
    unread = Counter({"used in fitting": fitted, "unscored": given - fitted - scored})
    return Audit(checks=findings, replies=scored, left_out=left_out + unread)


def _section(check: Finding) -> Section:
    text = [f"{check.measure}: {check.figure:.3f}."] if check.figure else []
    chart = None
    if check.curve:
        series = {"Alarms, the most agreed first": Series(*zip(*check.curve, strict=True))}
        chart = Lines("Coverage: alarms kept", "Risk: wrong alarms among them", series, x_share=True, y_share=True)
    table = Table(["", "Figure (interval)"], [[name, f"{figure:.3f}"] for name, figure in check.details.items()])
    return Section(
        check.name.replace("_", " ").capitalize(),
        [*text, check.advice],
        chart,
        table if check.details else None,
        check.status,
    )
