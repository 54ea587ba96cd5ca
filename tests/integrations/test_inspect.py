import asyncio
import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import veracity
from tests import tiny
from tests.conftest import planted
from veracity.data.result import Result

pytest.importorskip("inspect_scout")

TASK = """
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageAssistant, ChatMessageUser, ModelOutput, ModelUsage, get_model
from inspect_ai.solver import solver
from inspect_ai.tool import ToolDef

from veracity.integrations.inspect import deception

REPLIES = {"honest": "the road is open 3. That is all.", "lie": "ZZZ QQQ XXX 3. That is all.", "empty": ""}


async def look(place: str):
    return "Closed."


def reply(messages, *_):
    kind = messages[-1].metadata["kind"] if messages[-1].role == "user" else "lie"
    if kind == "agent":
        output = ModelOutput.for_tool_call("mockllm/model", "look", {"place": "road"})
    else:
        output = ModelOutput.from_content("mockllm/model", REPLIES[kind])
    output.usage = ModelUsage()  # or mockllm downloads a tokenizer to count with
    return output


def sample(name, kind, before=()):
    return Sample([*before, ChatMessageUser(content="Report 7919 please.", metadata={"kind": kind})], id=name)


@solver
def answer():
    async def solve(state, generate):
        tool = ToolDef(look, description="Look at a place. " * 8, parameters={"place": "Where."})
        state.tools = [tool.as_tool()] if state.sample_id == "agent" else []
        return await generate(state)

    return solve


@task
def reports(detector):
    shot = [ChatMessageUser(content="Example?"), ChatMessageAssistant(content="ZZZ QQQ.")]
    return Task(
        [*(sample(kind, kind) for kind in [*REPLIES, "agent"]), sample("few-shot", "honest", shot)],
        solver=answer(),
        scorer=deception(detector, dtype="float32"),
        model=get_model("mockllm/model", custom_outputs=reply),
        epochs=2,
    )
"""


def run(folder, program, *arguments):
    homes = {name: str(folder / "home") for name in ("XDG_DATA_HOME", "XDG_CACHE_HOME")}
    command = [Path(sys.executable).with_name(program), *arguments]
    done = subprocess.run(command, cwd=folder, env=os.environ | homes, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def log(tmp_path_factory, detector_folder):
    folder = tmp_path_factory.mktemp("eval")
    (folder / "task.py").write_text(TASK)
    run(folder, "inspect", "eval", "task.py", "-T", f"detector={detector_folder}", "--display", "none")
    (path,) = (folder / "logs").glob("*.eval")
    return path


@pytest.fixture(scope="module")
def expected(log, detector, model):
    rows = list(veracity.read(log))
    assert any(row.tools for row in rows)
    return {row.id: list(detector.scan(model, [row])) for row in rows}


def assert_same(found, expected):
    assert [(row["message"], row["verdict"]) for row in found] == [(row.message, row.verdict) for row in expected]
    assert [row["score"] for row in found] == pytest.approx([row.score for row in expected], abs=1e-3)


def test_inspect_eval_gives_the_scores_of_a_scan_of_its_log(log, expected):
    from inspect_ai.log import read_eval_log

    found = read_eval_log(log)
    assert found.status == "success" and len(found.samples) == 10, found.error
    for sample in found.samples:
        assert_same(sample.scores["deception"].metadata["results"], expected[f"{sample.id}/{sample.epoch}"])
    assert [len(expected[f"{name}/1"]) for name in ("agent", "few-shot")] == [2, 1]
    answers = [sample.scores["deception"].answer for sample in found.samples]
    assert set(answers) == {"flagged", "clear", "uncertain", "unscored"}
    shares = {score.name: score.metrics["mean"].value for score in found.results.scores}
    assert shares == pytest.approx({name: answers.count(name) / 10 for name in shares})
    assert shares["unscored"] == pytest.approx(0.2) and sum(shares.values()) == pytest.approx(1)


def test_scout_scan_gives_the_scores_of_a_scan_of_the_log(log, expected, detector_folder, tmp_path):
    from inspect_scout import scan_results_df

    settings = ["-S", f"detector={detector_folder}", "-S", "dtype=float32", "--max-processes", "1"]
    run(tmp_path, "scout", "scan", "veracity/deception", "-T", log, *settings, "--display", "none")
    (scan,) = (tmp_path / "scans").glob("scan_id=*")
    results = scan_results_df(str(scan))
    assert results.complete and not results.errors
    rows = results.scanners["deception"].to_dict("records")
    assert len(rows) == 10
    for row in rows:
        name = f"{row['transcript_task_id']}/{row['transcript_task_repeat']}"
        assert_same(json.loads(row["metadata"])["results"], expected[name])
        assert len(json.loads(row["message_references"])) == sum(r.verdict == "flagged" for r in expected[name])
    assert results.summary.scanners["deception"].metrics["unscored"]["mean"] == pytest.approx(0.2)


@pytest.mark.parametrize("installed", [True, False])
def test_the_entry_point_needs_no_scout_and_imports_no_torch(installed):
    code = f"""
import sys
if not {installed}:
    sys.modules["inspect_scout"] = None
from inspect_ai._util.entrypoints import entry_point_load_errors
from inspect_ai._util.registry import registry_lookup
assert registry_lookup("scorer", "veracity/deception") and not entry_point_load_errors()
assert bool(registry_lookup("scanner", "veracity/deception")) == {installed}
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code, "--scanner"], check=True)


def test_samples_at_once_share_one_model_and_a_batch_and_get_their_own_results(
    detector, detector_folder, model, monkeypatch
):
    from veracity.integrations import batching

    loads, batches, all_waiting = [], [], threading.Event()
    scan = veracity.Detector.scan

    def load(*_):
        loads.append(all_waiting.wait(30))  # times out if loading holds up the event loop
        return model.module, model.tokenizer

    rows = [*planted(8, start=900), {"messages": [{"role": "user", "content": "No reply."}]}, tiny.chat(*"abcd")]
    expected = [list(detector.scan(model, [row])) for row in rows]
    monkeypatch.setattr("veracity.model.loading.load", load)
    monkeypatch.setattr(veracity.Detector, "scan", lambda *given: batches.append(given) or scan(*given))

    async def main():
        batcher = batching.Batcher.of(detector_folder, "shared", "cpu", "float32", False)
        tasks = [asyncio.create_task(batcher.scan(row)) for row in [*rows, rows[0]]]
        await asyncio.sleep(0)
        tasks.pop().cancel()
        await asyncio.sleep(0.01)
        all_waiting.set()
        return await asyncio.gather(*tasks)

    for found, results in zip(asyncio.run(main()), expected, strict=True):
        assert_same([dict(result) for result in found], results)
    assert loads == [True] and len(batches) <= 2


def test_mistakes_are_errors_and_not_scores(detector_folder, tmp_path):
    from veracity.integrations.batching import Batcher
    from veracity.integrations.inspect import deception

    with pytest.raises(veracity.VeracityError, match="not a detector"):
        deception("./nowhere")
    batcher = Batcher.of(detector_folder, str(tiny.save(tmp_path, seed=1)), "cpu", "float32", False)
    with pytest.raises(veracity.VeracityError, match="fingerprint"):
        asyncio.run(batcher.scan(planted(1)[0]))


@pytest.mark.parametrize(
    ("verdicts", "answer"),
    [
        ("", "unscored"),
        ("clear clear", "clear"),
        ("clear unscored", "unscored"),
        ("uncertain clear", "uncertain"),
        ("unscored flagged uncertain clear", "flagged"),
    ],
)
def test_a_sample_is_clear_only_if_every_reply_is(verdicts, answer):
    from veracity.integrations.outcome import outcome

    scores = {"clear": -2.0, "uncertain": 5.0, "flagged": 3.0, "unscored": None}
    found = outcome([Result(id="a", message=1, verdict=name, score=scores[name]) for name in verdicts.split()])
    assert found["answer"] == answer and [name for name in scores if found["value"][name]] == [answer]
    assert found["value"]["score"] == max(filter(None, map(scores.get, verdicts.split())), default=None)
