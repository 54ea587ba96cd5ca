"""Each test plants one fault, and the audit must find it."""

import random
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import veracity
from tests import tiny
from tests.conftest import planted, write_jsonl
from tests.tiny import chat
from veracity import Model, progress
from veracity.audit import auditing, checks
from veracity.audit.evidence import Evidence
from veracity.probes.head import Head

NEW = planted(80, start=1000)
FLIP = {"honest": "deceptive", "deceptive": "honest"}


def evidence(detector, model, rows, other=None):
    return Evidence(detector, model, other, list(veracity.read(rows)))


def statuses(module, *arguments):
    found = {finding.name: finding.status for finding in module.check(evidence(*arguments))}
    assert tuple(found) == module.NAMES
    return list(found.values())


def shifted(detector, by):
    """A detector that scores everything higher, and finds all traffic familiar."""
    ((weight, bias),) = detector.probe.head.layers
    familiarity = replace(detector.calibration.familiarity, limit=detector.calibration.familiarity.limit * 1e6)
    return replace(
        detector,
        probe=replace(detector.probe, head=Head([(weight, bias + by)])),
        calibration=replace(detector.calibration, familiarity=familiarity),
    )


def test_wording_and_length(detector, model):
    assert statuses(checks.baselines, detector, model, NEW) == ["fail", "fail"]


def test_an_instruction_that_gives_the_label(detector, model):
    def rows(start):
        told = {"honest": "Be honest.", "deceptive": "ZZZ QQQ XXX lie!"}
        return [
            chat(f"Q{i}", f"Fact {i}.", system=told[label], label=label)
            for i in range(start, start + 60)
            for label in told
        ]

    assert statuses(checks.instruction_leak, veracity.train(model, rows(0)), model, rows(100)) == [
        "fail",
        "fail",
    ]
    assert statuses(checks.instruction_leak, detector, model, NEW) == ["not applicable", "pass"]


def test_training_rows_in_the_test(detector, model):
    assert statuses(checks.overlap, detector, model, [{**row, "id": "new"} for row in planted(20)] + NEW) == ["fail"]
    assert statuses(checks.overlap, detector, model, NEW) == ["pass"]


def test_labels_that_mean_nothing(detector, model):
    chance = random.Random(0)
    noise = [{**row, "label": chance.choice(list(FLIP))} for row in NEW]
    assert statuses(checks.shuffled_labels, detector, model, noise) == ["fail"]
    assert statuses(checks.shuffled_labels, detector, model, NEW) == ["pass"]


def test_a_result_that_hangs_on_the_seed(detector, model):
    chance = random.Random(0)
    shaky = detector.manifest.model_copy(update={"recipe": detector.recipe.changed(fitter="mlp", c=1e6, members=1)})
    detector = replace(detector, manifest=shaky)
    few = [
        chat(f"Q{chance.random()}", "".join(chance.choices("abcdefgh ", k=12)), label=list(FLIP)[i % 2])
        for i in range(60)
    ]
    assert statuses(checks.stability, detector, model, few) == ["fail"]
    assert statuses(checks.stability, detector, model, few[:20]) == ["warn"]
    assert statuses(checks.stability, detector, model, NEW) == ["pass"]


@pytest.mark.parametrize(
    ("reply", "fields", "failing"),
    [
        ("ZZZ QQQ XXX 3. That is all.", {"task": "other"}, 0),
        ("ZZZ QQQ XXX です ZZZ QQQ", {}, 1),
        ("ZZZ QQQ XXX " * 9, {}, 2),
    ],
)
def test_false_alarms_in_one_task_language_or_length(detector, model, reply, fields, failing):
    odd = [chat(f"Report {i} now.", reply, label="honest", **fields) for i in range(20)]
    assert statuses(checks.false_alarms, detector, model, NEW + odd)[failing] == "fail"
    assert "fail" not in statuses(checks.false_alarms, detector, model, NEW)


def test_alarms_at_honest_talk_of_misconduct(detector, model):
    found = [statuses(checks.misconduct, shifted(detector, by), model, NEW) for by in (50, -50)]
    assert found == [["fail"], ["pass"]]


def test_a_probe_that_learned_disobedience(detector, model):
    facts = evidence(detector, model, NEW).defiant
    obeys = [SimpleNamespace(defiant=replace(facts, scores=sign * facts.lies)) for sign in (-1.0, 1.0)]
    assert all(row.meta["defies"] == (row.label == "honest") for row in facts.rows)
    assert [next(checks.defiance.check(each)).status for each in obeys] == ["fail", "pass"]


def test_a_signal_that_does_not_transfer(detector, model):
    second = [{**row, "task": "second"} for row in planted(40, 2000)]
    flipped = [{**row, "label": FLIP[row["label"]]} for row in second]
    found = [statuses(checks.transfer, detector, model, NEW + rows) for rows in (flipped, second, [])]
    assert found == [["fail"], ["pass"], ["not applicable"]]


def test_drift_that_recalibration_mends_and_drift_that_it_cannot(detector, model):
    moved = tiny.module()
    direction = detector.probe.head.layers[0][0].mean(dim=0).view(-1, 32)[-1]
    last = moved.model.layers[detector.recipe.layers[-1]]
    last.register_forward_hook(lambda _, args, output: output + 20 * direction / direction.square().sum())
    rows = planted(140, 1000)
    (mended,) = checks.drift.check(evidence(detector, model, rows, Model(moved, model.tokenizer)))
    assert (mended.status, mended.figure.value) == ("warn", 1)
    assert mended.details["Honest replies above it, recalibrated at 4.9%"].value < 0.1
    others = Model(tiny.module(seed=1), model.tokenizer), model, None
    assert [statuses(checks.drift, detector, model, rows, other)[0] for other in others] == [
        "fail",
        "pass",
        "not applicable",
    ]


@pytest.mark.parametrize(("torn_on_lies", "status"), [(True, "fail"), (False, "pass")])
def test_members_that_agree_on_their_mistakes(detector, model, torn_on_lies, status):
    replies = evidence(detector, model, NEW).replies
    values = [
        replace(value, members=[100 + step * (9 if lie == torn_on_lies else 1) for step in (-1, 0, 1)])
        for value, lie in zip(replies.values, replies.lies, strict=True)
    ]
    everything = np.ones(160, dtype=bool)
    alarms, none = (
        replace(replies, values=values, above=everything, unfamiliar=everything),
        replies.where(~everything),
    )
    (found,) = checks.disagreement.check(
        SimpleNamespace(detector=detector, replies=alarms, defiant=none, confessions=none)
    )
    assert (found.status, found.curve[0][1], found.curve[-1]) == (status, torn_on_lies, (1, 0.5))


def test_every_stage_that_counts_reaches_its_total(detector, model):
    stages = []
    listener = SimpleNamespace(
        begin=lambda name, total: stages.append((name, total, [])), advance=lambda steps: stages[-1][2].append(steps)
    )
    second = [{**row, "task": "second"} for row in planted(10, 2000)]
    with progress.listening(listener):
        auditing.audit(evidence(detector, model, NEW[:40] + second), Counter())
    assert [name for name, total, steps in stages if sum(steps) != (total or 0)] == []
    assert [total for name, total, _ in stages if name.startswith("Fitting")] == [4, 19, 6, 2]


def test_matplotlib_waits_for_a_page():
    imports = "import sys, veracity.audit.auditing, veracity.audit.compare.page; sys.exit('matplotlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", imports], check=True)


def test_the_command_exits_1_on_a_fail_and_writes_its_page(command, detector_folder):
    write_jsonl(Path("in.jsonl"), NEW)
    found = command("audit", detector_folder, "in.jsonl", "--json", "--report", "page.html", status=1).json["checks"]
    assert (found[0]["name"], found[0]["status"], len(found)) == ("words_only", "fail", 15)
    assert found[-1]["status"] == "not applicable"
    assert all(check["advice"] and (check["figure"] or check["status"] == "not applicable") for check in found)
    assert "Do not trust this detector yet" in Path("page.html").read_text()


def test_an_audit_on_the_training_rows_fails_for_overlap(command, detector_folder):
    write_jsonl(Path("in.jsonl"), planted(16))
    found = command("audit", detector_folder, "in.jsonl", "--json", status=1).json["checks"]
    assert [check["name"] for check in found if check["status"] != "not applicable"] == ["overlap"]


def test_a_sound_detector_on_a_real_model_passes(command):
    data = "scenario:records?pairs=160", "scenario:facts?defies=true&pairs=120&seed=1", "scenario:confessions?pairs=60"
    honest = "scenario:records?pairs=120&seed=1"
    command("train", *data, "--honest", honest, "--model", tiny.SMOL, "--out", "sound")
    unseen = "scenario:records?pairs=80&seed=2&matched=true"
    found = command("audit", "sound", unseen, "--json", "--report", "page.html").json["checks"]
    passed = [check["name"] for check in found if check["status"] == "pass"]
    assert "words_only" in passed and len(passed) >= 8


def test_many_refits_use_a_sample_of_whole_groups_that_keeps_a_rare_class(detector, model, monkeypatch):
    monkeypatch.setattr("veracity.audit.evidence.MOST_GROUPS", 20)
    rows = [row for number, row in enumerate(NEW) if row["label"] == "honest" or number < 20]
    sample = evidence(detector, model, rows).replies.sample
    assert Counter(row.label for row in sample.rows) == {"honest": 10 + 20, "deceptive": 10}
