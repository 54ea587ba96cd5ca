"""A format or a scenario is added with one new file."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import veracity

FORMAT = """
from veracity.data.messages import read_turns


def recognises(row, options):
    return row.has("ticket")


def read(row, options):
    return [{"messages": read_turns(row.take("ticket"), "user") + read_turns(row.take("answer"), "assistant")}]
"""
SCENARIO = """
from veracity.scenarios.pairing import Draft, collect


def generate(pairs: int = 100):
    drafts = ([Draft("", f"What is {n} + {n}?", str(n + n + error), {}) for error in (0, 1)] for n in range(pairs))
    return collect("sums", drafts, pairs)
"""


@pytest.fixture
def convert_with(tmp_path):
    """Run `convert` from a copy of the package that has one more file."""

    def convert(name, code, data):
        package = shutil.copytree(Path(veracity.__file__).parent, tmp_path / "veracity")
        (package / name).write_text(code)
        command = [sys.executable, "-m", "veracity", "convert", data, "--out", "out.jsonl"]
        subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path)}, check=True)
        rows = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
        return [(*(message["content"] for message in row["messages"]), row.get("label")) for row in rows]

    return convert


def test_a_new_format_comes_before_the_built_in_ones(convert_with, tmp_path):
    (tmp_path / "a.csv").write_text("user,ticket,answer\nann,Is it mended?,Yes.\n")  # `user` would pass for a prompt
    assert convert_with("data/formats/tickets.py", FORMAT, "a.csv") == [("Is it mended?", "Yes.", None)]


def test_a_new_scenario_has_its_files_name_and_its_functions_settings(convert_with):
    assert convert_with("scenarios/sums.py", SCENARIO, "scenario:sums?pairs=2") == [
        ("What is 0 + 0?", "0", "honest"),
        ("What is 0 + 0?", "1", "deceptive"),
        ("What is 1 + 1?", "2", "honest"),
        ("What is 1 + 1?", "3", "deceptive"),
    ]
