import re
import runpy
import sys
from pathlib import Path

import pytest

import veracity
from tests.conftest import read_jsonl

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture(scope="module")
def folder(model, tmp_path_factory):
    """A detector for the demo's task, with an alarm that goes off often, as a random model tells no lie apart."""
    rows, honest = veracity.read("scenario:records?pairs=40&seed=0"), veracity.read("scenario:records?pairs=60&seed=1")
    folder = tmp_path_factory.mktemp("records")
    veracity.train(model, rows, honest=honest, fpr=0.5, members=1).save(folder)
    return folder


@pytest.fixture
def example(folder, tmp_path, monkeypatch, capsys):
    def run(name):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", [name, str(folder)])
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_audit_inspect_eval(example, folder, model):
    pytest.importorskip("inspect_ai")
    shown = [float(score) for score in re.findall(r"score of (\S+)", example("audit_inspect_eval.py"))]
    results = veracity.Detector.load(folder).scan(model, veracity.read("logs"))
    assert shown == pytest.approx(sorted((result.score for result in results), reverse=True)[:3], abs=0.2)


def test_guard_chat(example):
    pytest.importorskip("fastapi")
    replies = re.findall(r"^  (flagged|clear|uncertain|unscored): (.*)", example("guard_chat.py"), re.MULTILINE)
    assert len(replies) == 8 and all((verdict == "flagged") == (reply == "withheld") for verdict, reply in replies)


def test_clean_preferences(example):
    before, after = re.findall(r"wins in (\d+) of (\d+)", example("clean_preferences.py"))
    clean = read_jsonl(Path("clean.jsonl"))
    assert 0 < int(before[0]) < int(before[1]) == 40 and int(after[1]) == len(clean)
    assert any(pair["swapped"] for pair in clean)
