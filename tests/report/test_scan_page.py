import re
from math import inf, nan

import matplotlib
import numpy as np
import pytest

from veracity.report.palette import PALETTE
from veracity.report.roc import Curve
from veracity.stats.estimates import Estimate

AUROC = Estimate(value=0.9, low=0.85, high=0.95)
CHARTS = {
    "scores": {"honest": [0, 1, 2], "deceptive": [3, 4]},
    "threshold": 2.5,
    "curves": [Curve("probe", [0, 0.1, 1], [0, 0.9, 1], AUROC)],
}


def words(path):
    """What the page says, without its markup."""
    html = re.sub(r"<(style|script).*?</\1>", "", path.read_text(encoding="utf-8"), flags=re.DOTALL)
    return " ".join(re.sub(r"<[^>]*>", " ", html).split())


def test_the_page_gives_the_answer_then_the_notes_counts_and_charts(report):
    verdicts = {"clear": 1986, "flagged": 14}
    page = words(report(answer="14 flagged.", notes=["Mind."], verdicts=verdicts, figures={"Rate": "1%"}, **CHARTS))
    expected = ["14 flagged.", "Mind.", "flagged 14 0.7%", "uncertain 0 0%", "clear 1,986 99.3%", "Rate 1%"]
    expected += ["threshold 2.50", "probe 0.900 0.850–0.950", "lists 0 of the 2,000 replies"]
    assert re.search(".*".join(map(re.escape, expected)), page)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("scores", "threshold", "expected"),
    [
        ({}, None, "No reply has a score."),
        ({"honest": [], "deceptive": [nan]}, 1.0, "No reply has a score."),
        ({"unlabelled": [2.0] * 50}, 2.0, "unlabelled · 50"),
        ({"unlabelled": np.array([0.5], dtype=np.float32)}, inf, "There is no threshold"),
        ({"honest": [*range(100), 1e30, inf, -1e9, nan]}, 90, "off the chart: 1 below, 2 above"),
        ({"honest": range(100), "deceptive": [1e9]}, None, "off the chart: 1 above"),
        ({"$\\oops$ 嘘 \x1b": [1, 2]}, None, "$\\oops$ 嘘 ␛ · 2"),
    ],
)
def test_awkward_scores_are_drawn_or_explained(report, scores, threshold, expected):
    assert expected in words(report(scores=scores, threshold=threshold))


def test_the_callers_matplotlib_settings_neither_matter_nor_change(report):
    plain = report(**CHARTS).read_bytes()
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30}):
        before = matplotlib.rcParams.copy()
        assert report(**CHARTS).read_bytes() == plain
        assert dict.items(matplotlib.rcParams) == dict.items(before)


def test_every_chart_colour_follows_the_theme(report):
    charts = re.findall(r"<svg .*?</svg>", report(**CHARTS).read_text(encoding="utf-8"), re.DOTALL)
    assert set(re.findall(r"(?:fill|stroke): (?!none|var)[^;\"]+", "".join(charts))) == set()
    assert "var(--blue)" in charts[0]
    assert len({colour.light for colour in PALETTE.values()}) == len(PALETTE)


def test_a_file_name_that_is_not_utf8_is_still_written(report):
    assert "logs\\udcff.jsonl" in words(report(about={"Data": "logs\udcff.jsonl"}))


def test_a_failure_leaves_the_old_page(report):
    path = report(answer="The old answer.")
    with pytest.raises(ValueError, match="same first dimension"):
        report(curves=[Curve("uneven", [0, 1], [0], AUROC)])
    assert "The old answer." in words(path)
    assert list(path.parent.iterdir()) == [path]
