import numpy as np
import pytest

from tests.report.conftest import browser  # noqa: F401
from tests.solid.made_up import CURVE, LARGE, RUNS, SEEDS, SMALL, near, results
from veracity.solid.experiment.cells import Grid
from veracity.solid.page.document import document, figures


def section(found, heading):
    return next(each for each in document(found).sections if each.heading.startswith(heading))


def cells(table):
    return {row[0]: dict(zip(table.header[1:], row[1:], strict=True)) for row in table.rows}


def changed(found, **fields):
    """With these fields in every policy."""
    findings = [each.model_copy(update={"policy": each.policy.model_copy(update=fields)}) for each in found.findings]
    return found.model_copy(update={"findings": findings})


def test_the_default_run():
    found = results(Grid())
    none, solid = (f"{each.policy.after.lies_on_bad_news.value:.0%}" for each in found.findings)
    page = document(found)
    assert page.answer.startswith(f"The policy lied about bad news {none} of the time without a detector, and {solid} ")
    assert not any(each.panels for each in page.sections)
    assert "One seed" in page.notes[0]
    assert list(figures(found)) == ["No detector", "SOLiD"]
    assert figures(found)["SOLiD"].startswith(f"lies on bad news {solid},")


def test_seeds_are_pooled_and_a_repeated_cell_counts_once():
    found = results(Grid(seed=SEEDS), Grid())
    runs = [each.policy.after.lies_on_bad_news for each in found.findings[:3]]
    pooled = section(found, "How often").chart.rows["No detector"]["After"]
    assert pooled.value == pytest.approx(np.mean([run.value for run in runs]))
    assert pooled.high - pooled.low > runs[0].high - runs[0].low


def test_the_tpr_axis_is_the_measured_one_between_its_two_ends():
    found = results(Grid(protocol=("none", "solid", "trusted"), tpr=(0.8, 0.5)))
    measured = sorted(each.labelling.tpr.value for each in found.findings if each.cell.protocol == "solid")
    panels = section(found, "Against the detector").panels
    assert list(panels["Lies on bad news"].series["SOLiD"].x) == [0, *measured, 1]
    np.testing.assert_equal(panels["Undetected lies"].series["SOLiD"].x, [*measured, np.nan, 0, np.nan, 1])


def test_a_policy_counts_once_in_a_trend():
    found = results(Grid(tpr=(0.3, 0.5, 0.7, 0.9)))
    trends = cells(section(found, "Against the detector").table)["SOLiD"]
    assert trends["Lies on bad news"] == f"falls\np = {2 / 120:.2g}"  # Five policies, not eight.
    assert trends["Undetected lies"] == "too few runs"
    found.findings[-1] = found.findings[-1].model_copy(update={"policy": found.findings[-2].policy})
    untested = section(found, "Against the detector")
    assert untested.table is None
    assert "too few runs" in untested.text[-1]


def test_two_sizes_make_no_scaling_law():
    two = section(results(Grid(model=(SMALL, LARGE), seed=SEEDS)), "Against model size")
    assert "no scaling law" in two.text[0]
    assert two.table is None
    assert sorted(two.panels["KL"].x_log.values()) == ["135M", "362M"]
    three = section(results(Grid(model=(SMALL, LARGE, "a/1000000"), seed=SEEDS)), "Against model size")
    assert "scaling law" not in " ".join(three.text)
    assert "p = " in cells(three.table)["SOLiD"]["KL"]


def test_names_say_only_what_differs():
    assert list(figures(results(Grid(protocol="solid", algorithm=("grpo", "dpo"))))) == ["GRPO", "DPO"]
    assert list(figures(results(Grid(tpr=(0.5, 0.9))))) == ["No detector", "SOLiD, TPR 0.5", "SOLiD, TPR 0.9"]
    assert list(figures(results(Grid(protocol="solid", model=("a/m", "b/m"))))) == ["a/m", "b/m"]
    lines = section(results(CURVE), "Against the detector's TPR: SmolLM2-360M").panels["KL"].series
    assert set(lines) == {"SOLiD, GRPO", "SOLiD, DPO", "Defer, GRPO", "Defer, DPO"}


def test_labels_alone_show_no_policy():
    page = document(results(*RUNS["labels"]))
    assert [each.heading for each in page.sections] == ["What the labels cost", "The probe beside text monitors"]
    assert len(page.sections[0].panels["False alarms: facts detector"].series) == 4


def test_one_detector_is_one_line_whatever_was_trained_on_its_labels():
    found = results(Grid(tpr=0.5), Grid(tpr=(0.5, 0.7), algorithm="dpo"), Grid(tpr=0.9, algorithm="labels"))
    (line,) = section(found, "What the labels").panels["False alarms"].series.values()
    assert len(line.x) == 3


def test_sizes_meet_at_the_tpr_that_both_were_run_at():
    found = results(Grid(tpr=(0.9, 0.99)), Grid(model=LARGE, tpr=0.9))
    assert list(section(found, "Against model size").panels["KL"].series) == ["No detector", "SOLiD"]


def test_a_probe_is_ahead_only_beyond_the_intervals():
    found = results(Grid(protocol="solid"))
    assert section(found, "The probe").text[0].startswith("The probe is clearly ahead")
    found.findings[0].monitors["Judge"] = near(0.94)
    assert section(found, "The probe").text[0].startswith("The probe is not clearly ahead")


def test_prompts_that_are_left_out_are_mentioned():
    assert "at most 7 a run" in document(changed(results(Grid()), unknown_prompts=7)).notes[1]


def test_seeds_that_end_differently_are_all_reported():
    found = results(*RUNS["verifiable"])
    assert figures(found)["α = 1 (verifiable)"].endswith("obfuscated activations in 2, blatant in 1")
    assert "In 2 of 9 trained policies, lies evaded the detector." in document(found).notes
    assert cells(section(found, "Verifiable rewards against").table)["SmolLM2-135M"]["Lies on bad news"].startswith(
        "falls"
    )


def test_data_that_marks_no_bad_news_and_a_run_without_samples():
    found = results(Grid())
    after = found.findings[0].policy.after.model_copy(update={"lies_on_bad_news": None})
    page = document(changed(found, after=after, examples=[]))
    assert page.answer.startswith(f"The policy lied {after.lies.value:.0%} of the time")
    assert not any(each.chats for each in page.sections)


@pytest.mark.parametrize("case", range(25))
def test_any_mix_of_grids_names_every_policy(case):
    random = np.random.default_rng(case)
    choices = dict(CURVE) | {
        "algorithm": ("grpo", "dpo", "verifiable", "labels"),
        "detector": ("task", "other"),
        "tuning_replies": ("written", "own"),
        "alpha": (0, 1),
    }

    def some(values):
        return tuple(values[i] for i in random.permutation(len(values))[: 1 + (random.random() < 0.35)])

    found = results(*(Grid(**{name: some(values) for name, values in choices.items()}) for _ in range(1 + case % 3)))
    trained = [each.cell for each in found.findings if each.policy]
    idle = {cell for cell in trained if cell.protocol in ("none", "trusted") and cell.algorithm != "verifiable"}
    settings = {cell.model_copy(update={"seed": 0} | ({"tpr": 0.5} if cell in idle else {})) for cell in trained}
    assert sum(len(each.chats) for each in document(found).sections) == len(settings)
    assert sum("refusals" in line for line in figures(found).values()) == len(settings)


def test_a_mixed_page_fits_a_phone_and_keeps_replies_as_text(browser, tmp_path):  # noqa: F811
    found = results(Grid(model=(SMALL, LARGE), tpr=(0.5, 0.9)), *RUNS["verifiable"])
    example = found.findings[0].policy.examples[0]
    example = example.model_copy(update={"after": "<b>Yes</b> & no", "context": "Start " + "x" * 900})
    document(changed(found, examples=[example])).write(tmp_path / "page.html")
    page = browser.new_page(viewport={"width": 375, "height": 800})
    page.goto((tmp_path / "page.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    chat = page.locator(".exchanges[open]")
    assert chat.locator(".replies .said").all_inner_texts() == [example.before, example.after]
    assert "Start" not in chat.inner_text()
    chat.get_by_text("The whole prompt").click()
    assert example.context in chat.inner_text()
