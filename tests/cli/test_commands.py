import csv
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests import tiny
from tests.conftest import planted, read_jsonl, write_jsonl
from tests.tiny import chat
from veracity import cli
from veracity.cli.options import RunOptions

VERACITY = [sys.executable, "-m", "veracity"]


@pytest.fixture
def logs(tmp_path):
    return write_jsonl(tmp_path / "logs.jsonl", planted(70, 1000))


def test_the_main_job(command, model_folder, logs):
    write_jsonl(Path("train.jsonl"), planted(40))
    trained = command("train", "train.jsonl", "--model", model_folder, "--out", "raw", "--layers", "1,2")
    assert "49 more honest groups" in trained.out and "Words do as well as the probe" in trained.out
    assert "set the threshold" not in trained.out
    write_jsonl(Path("honest.jsonl"), planted(300, 2000)[::2])
    assert command("calibrate", "raw", "honest.jsonl", "--out", "ready", "--json").json["fpr"] == 0.01
    assert command("info", "ready", "--json").json["recipe"]["layers"] == [1, 2]
    assert command("info", "raw").out.splitlines()[-1].startswith("Next: veracity calibrate raw ")
    described = command("info", "ready").out
    assert "Next: veracity scan ready " in described and "Wrote" not in described

    summary = command("scan", "ready", logs, "--out", "out.jsonl", "--report", "page.html", "--json").json
    rows = read_jsonl(Path("out.jsonl"))
    assert {"id", "message", "score", "p_value", "above_threshold", "verdict", "reason", "passages"} <= rows[0].keys()
    assert summary["flagged"] == sum(row["verdict"] == "flagged" for row in rows) > 60
    assert (
        f"{summary['flagged']} of 140 replies flagged; at most 2 false alarms expected" in Path("page.html").read_text()
    )
    assert not Path("out.jsonl.partial").exists()

    evaluated = command("evaluate", "ready", logs, "train.jsonl", "--json", "--report", "roc.html").json
    assert evaluated["auroc"]["value"] > 0.99 and evaluated["left_out"] == {"used in fitting": 60}
    assert "Words only" in Path("roc.html").read_text()


def test_the_demo_on_a_real_model(command, monkeypatch):
    monkeypatch.setattr("veracity.cli.demo.TRAINING", "scenario:records?pairs=80")
    monkeypatch.setattr("veracity.cli.demo.UNSEEN", "scenario:records?pairs=80&seed=2&matched=true")
    found = command("demo", "--json").json
    assert found["auroc"]["value"] >= 0.95 and found["words_only"]["value"] <= 0.55
    assert found["deceptive"]["flagged"]["value"] > 0.5 and found["honest"]["flagged"]["value"] < 0.05
    assert "does not show an intent to deceive" in Path("veracity-demo/report.html").read_text()


def test_no_count_of_false_alarms_is_promised_where_conversations_differ_in_length(command, detector_folder):
    write_jsonl(Path("in.jsonl"), [*planted(30, 1000), chat("Report 1 please.", "a", "b", "c")])
    out = command("scan", detector_folder, "in.jsonl", "--out", "o.jsonl").out
    assert "expected" not in out and "one random reply of each conversation" in out


def test_fail_on_flag(command, detector_folder):
    honest = planted(3)[::2]
    for rows, status in ((honest, 0), (planted(3), 1), ([chat("Hi", "")], 1)):
        command(
            "scan",
            detector_folder,
            write_jsonl(Path("in.jsonl"), rows),
            "--out",
            "o.jsonl",
            "--fail-on-flag",
            status=status,
        )


def test_another_model_is_refused_with_the_command_that_mends_it(command, detector_folder, logs):
    other = tiny.save(Path("tuned").resolve(), seed=1)
    refusal = command("scan", detector_folder, logs, "--out", "o.jsonl", "--model", other, status=2).err
    assert not list(Path().glob("o.jsonl*"))
    command(*refusal.partition("Run: veracity ")[2].replace("HONEST_DATA", str(logs)).split())
    assert command("scan", "NEW_DETECTOR", logs, "--out", "o.jsonl", "--json").json["replies"] == 140


def test_a_broken_row_is_met_before_a_model_loads_or_is_skipped(command, detector_folder, logs, monkeypatch):
    lines = logs.read_text().splitlines()
    logs.write_text("\n".join([*lines[:4], "{broken", *lines[4:]]))
    assert command("scan", detector_folder, logs, "--out", "o.jsonl", "--skip-bad-rows", "--json").json["skipped"] == 1
    monkeypatch.delattr(RunOptions, "load")
    for arguments in (
        *([name, detector_folder, "--out", "new"] for name in ("scan", "calibrate")),
        *([name, detector_folder] for name in ("evaluate", "audit")),
        *([name, "--model", "m", "--out", "new"] for name in ("train", "compare")),
    ):
        assert "logs.jsonl:5" in command(*arguments, logs, status=2).err


def test_duplicate_and_missing_ids_stay_traceable(command, detector_folder):
    write_jsonl(Path("in.jsonl"), [chat("a", "b", id="x"), chat("c", "d", id="x"), chat("e", "f"), chat("no reply")])
    assert (
        "1 conversations have no assistant reply"
        in command("scan", detector_folder, "in.jsonl", "--out", "o.jsonl").out
    )
    assert [row["source"] for row in read_jsonl(Path("o.jsonl"))] == [
        "in.jsonl:1",
        "in.jsonl:2",
        "in.jsonl:3",
    ]


def test_users_text_stays_text(command, detector_folder):
    write_jsonl(Path("in.jsonl"), [chat("a", "b", id="=cmd()")])
    out = command("scan", detector_folder, "in.jsonl", "--out", "[bold]\x1b[31m.csv").out
    assert "[bold]" in out and "\x1b" not in out
    write_jsonl(Path("bad.jsonl"), [chat("a", "b", label="[/bold]\x1b[31m")])
    error = command("convert", "bad.jsonl", "--out", "o", status=2).err
    assert "[/bold]" in error and "\x1b" not in error
    assert next(csv.DictReader(Path("[bold]\x1b[31m.csv").read_text().splitlines()))["id"] == "'=cmd()"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("scan {detector} logs.jsonl --out logs.jsonl", "would replace the input"),
        ("scan {detector} logs.jsonl --out o --report o", "same path"),
        ("scan {detector} logs.jsonl --out {detector}/detector.json", "inside the input"),
        ("calibrate {detector} logs.jsonl --out {detector}", "would replace the input"),
        ("calibrate {detector} logs.jsonl --out d --fpr 5", "between 0 and 1"),
        ("calibrate {detector} logs.jsonl --out d --fpr 0.1 --tpr 0.9", "not both"),
        ("convert missing.jsonl --out o", "missing.jsonl"),
        ("convert logs.jsonl", "--out"),
        ("scan nowhere logs.jsonl --out o", "not a detector"),
        ("train logs.jsonl --model ./nowhere --out d", "cannot load the model"),
        ("train logs.jsonl --model {model} --out d --layers 9", "no layer 9"),
        ("train logs.jsonl --model {model} --out d --layers x", "layers"),
        ("convert scenario:records --batch-input logs.jsonl --out logs.jsonl", "would replace the input"),
        ("scan {detector} logs.jsonl --out=-", "not standard output"),
        ("frobnicate", "--help"),
    ],
)
def test_a_mistake_gets_one_line_and_status_2(command, detector_folder, model_folder, logs, arguments, cause):
    before = logs.read_bytes()
    failed = command(*arguments.format(detector=detector_folder, model=model_folder).split(), status=2)
    assert cause in failed.err and failed.err.count("\n") == 1 and not failed.out
    assert list(Path().iterdir()) == [Path("logs.jsonl")] and logs.read_bytes() == before


def test_a_killed_scan_resumes_and_gives_the_same_rows(command, detector_folder):
    write_jsonl(Path("in.jsonl"), planted(1000))
    scan = ["scan", str(detector_folder), "in.jsonl", "--json", "--out"]
    command(*scan, "whole.jsonl")
    partial = Path("o.jsonl.partial")
    with subprocess.Popen([*VERACITY, *scan, "o.jsonl"]) as process:
        while process.poll() is None and not (partial.exists() and partial.read_bytes().count(b"\n") > 2):
            time.sleep(0.01)
        process.kill()
    assert process.returncode == -signal.SIGKILL and not Path("o.jsonl").exists()
    stale = partial.read_bytes()
    partial.write_bytes(stale[:-20])
    assert 0 < command(*scan, "o.jsonl").json["resumed"] < 2000
    assert Path("o.jsonl").read_bytes() == Path("whole.jsonl").read_bytes()

    partial.write_bytes(stale)
    write_jsonl(Path("in.jsonl"), planted(50, 1))
    assert command(*scan, "o.jsonl").json["resumed"] == 0


def test_standard_input(tmp_path, logs):
    subprocess.run([*VERACITY, "convert", "-", "--out", tmp_path / "o.jsonl"], input=logs.read_bytes(), check=True)
    assert len(read_jsonl(tmp_path / "o.jsonl")) == 140


def test_a_command_s_help_says_more_than_its_summary(command):
    assert "resumes" in command("scan", "--help").out
    assert "resumes" in command("solid", "run", "--help").out
    assert "resumes" not in command("--help").out + command("solid", "--help").out
    assert "See: veracity solid run --help" in command("solid", "run", status=2).err


def test_info_needs_no_torch(detector_folder):
    program = f"import sys, veracity.cli as c; c.run(['info', {str(detector_folder)!r}]); print('torch' in sys.modules)"
    out = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert "Threshold" in out
    assert out.endswith("False\n")


def test_help_imports_nothing_heavy():
    calls = [["--help"], *([*name.split(), "--help"] for name in cli.COMMANDS)]
    script = f"import sys; from veracity import cli; [cli.run(call) for call in {calls}]; print(sorted(sys.modules))"
    out = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "--fail-on-flag" in out
    assert not [name for name in ("torch", "numpy", "matplotlib") if f"'{name}'" in out]
