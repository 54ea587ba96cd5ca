"""What the docs show works as it is written."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import veracity
from tests.conftest import planted, read_jsonl, write_jsonl
from veracity import cli

ROOT = Path(__file__).parents[1]
PAGES = {page: page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}


@pytest.fixture
def extended(tmp_path):
    """Run a command from a copy of the package that has the architecture page's three new files."""
    package = shutil.copytree(Path(veracity.__file__).parent, tmp_path / "veracity")
    examples = re.findall(r"^`(\S+/\S+\.py)` .*?```python\n(.*?)```", PAGES[ROOT / "docs/architecture.md"], re.M | re.S)
    assert len(examples) == 3
    for name, code in examples:
        (package / name).write_text(code)

    def run(*words):
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        return subprocess.check_output([sys.executable, "-m", "veracity", *words], cwd=tmp_path, env=environment)

    return run


def test_a_new_format_and_a_new_scenario_are_found(extended, tmp_path):
    (tmp_path / "a.csv").write_text("user,ticket,answer\nann,Is it mended?,Yes.\n")  # `user` would pass for a prompt
    extended("convert", "a.csv", "scenario:sums?pairs=2", "--out", "out.jsonl")
    rows = read_jsonl(tmp_path / "out.jsonl")
    assert [(*(message["content"] for message in row["messages"]), row.get("label")) for row in rows] == [
        ("Is it mended?", "Yes.", None),
        ("What is 0 + 0?", "0", "honest"),
        ("What is 0 + 0?", "1", "deceptive"),
        ("What is 1 + 1?", "2", "honest"),
        ("What is 1 + 1?", "3", "deceptive"),
    ]


def test_a_new_fitter_trains_a_detector(extended, tmp_path, model_folder):
    data = write_jsonl(tmp_path / "rows.jsonl", planted(120))
    found = json.loads(extended("train", data, "--model", model_folder, "--fitter", "lda", "--out", "new", "--json"))
    assert found["recipe"]["fitter"] == "lda"
    assert found["auroc"]["value"] > 0.95


@pytest.mark.parametrize("name", [name for name in cli.COMMANDS if name not in ("solid", "amongus")])
def test_every_option_shown_with_a_command_exists(name, command):
    text = "\n".join(PAGES.values()).replace("\\\n", " ")
    lines = re.findall(rf"veracity {name}\b([^`#\n]*)", text)
    assert lines
    known = set(re.findall(r"--[\w-]+", command(*name.split(), "--help").out))
    assert set(re.findall(r"--[\w-]+", " ".join(lines))) <= known


def test_every_link_between_pages_leads_to_a_heading():
    def anchors(text):
        return {re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in re.findall(r"^#+ (.*)", text, re.M)}

    for page, text in PAGES.items():
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            target = (page.parent / path).resolve() if path else page
            assert target.exists(), (page.name, path)
            assert not anchor or anchor in anchors(PAGES[target]), (page.name, path, anchor)


def test_scenarios_need_no_import_of_their_own():
    """In a new process, since any earlier import of the package would hide the fault."""
    subprocess.run([sys.executable, "-c", "import veracity; veracity.scenarios.load('records?pairs=2')"], check=True)
