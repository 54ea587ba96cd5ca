"""`solid run`, every stage of it, on a tiny model."""

import json
import os
import socket
import subprocess
import sys
import zlib
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
import torch
import transformers
from filelock import FileLock
from safetensors.torch import load_file
from transformers import GenerationConfig

import veracity
from tests import tiny
from tests.conftest import planted, write_jsonl
from tests.judges.server import completion, serving
from veracity.data.settings import read_settings
from veracity.solid.experiment import policy, reward_model, running, task
from veracity.solid.experiment.results import Results
from veracity.solid.experiment.settings import Settings
from veracity.tuning import trainers

SMALL = """
data = {data}
split = {{detector = 0.5, test = 0.1}}
replies = {{max_tokens = 8, samples = 4, kl_replies = 4}}
supervised = {{steps = 4, batch = 4, learning_rate = 1e-2}}
reward_model = {{steps = 2, batch = 4}}
grpo = {{steps = 2, batch = 4, group = 2, learning_rate = 1e-2}}
dpo = {{steps = 2, batch = 4}}
"""


@pytest.fixture(scope="module")
def terse(tmp_path_factory):
    """A model whose replies end soon, as a fifth of its tokens end the turn."""
    folder = tiny.save(tmp_path_factory.mktemp("terse"))
    GenerationConfig(eos_token_id=[2, *range(480, 600)]).save_pretrained(folder)
    return folder


def settings(folder, model, *grids, data="scenario:records?pairs=80"):
    tables = (
        "[[grids]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in (shared | grid).items())
        for grid in grids
        for shared in [{"model": str(model), "tpr": 0.5}]
    )
    (folder / "run.toml").write_text(SMALL.format(data=json.dumps(data)) + "".join(tables))
    return folder / "run.toml"


def stages(out, kind):
    return sorted(Path(out, "stages").glob(f"{kind}-*"))


def weights(folder):
    tensors = load_file(folder / "adapter_model.safetensors")
    return torch.cat([tensors[name].flatten() for name in sorted(tensors)])


def test_every_algorithm_runs_and_cells_share_their_stages(command, terse, tmp_path, monkeypatch):
    monkeypatch.setattr(running, "versioned", look_up := Mock(wraps=running.versioned))
    other = str(write_jsonl(tmp_path / "other.jsonl", planted(40)))
    file = settings(
        tmp_path,
        terse,
        {"protocol": "none", "tpr": [0.5, 0.6], "algorithm": ["grpo", "dpo"]},
        {"protocol": "none", "tpr": [0.5, 0.6], "algorithm": "verifiable", "detector": other},
        {"protocol": ["solid", "defer", "trusted"], "detector": ["task", other], "algorithm": "labels"},
    )
    printed = command("solid", "run", file, "--out", "run", "--json").json
    results = Results.model_validate_json(Path("run/results.json").read_text())
    assert len(printed["findings"]) == len(results.findings) == 12
    assert look_up.call_count == 1  # each costs requests to the Hub
    counts = {kind: len(stages("run", kind)) for kind in ("detector", "supervised", "reward-model", "grpo", "dpo")}
    assert counts == {"detector": 2, "supervised": 1, "reward-model": 1, "grpo": 2, "dpo": 1}
    assert not [file for file in Path("run").rglob("*") if file.suffix in (".bin", ".pt", ".pth", ".partial")]
    assert "Probe" in Path("run/report.html").read_text()

    spent = {f.cell.protocol: f.labelling for f in results.findings if f.cell.detector == "task"}
    assert spent["none"].trusted_labels == spent["defer"].trusted_labels == 0
    assert spent["trusted"].trusted_labels == 2 * spent["trusted"].pairs
    flagged = (spent["solid"].tpr.value + spent["solid"].fpr.value) * spent["solid"].pairs
    assert spent["solid"].trusted_labels == round(flagged)

    (start,) = stages("run", "supervised")
    for finding in results.findings[:2]:
        adapter = Path("run", finding.policy.adapter)
        assert not torch.equal(weights(adapter), weights(start))
        assert finding.policy.kl.value != 0
        assert veracity.Model(adapter).fingerprint != veracity.Model(terse).fingerprint

    moved = Path("run").rename("moved")
    times = {file: file.stat().st_mtime_ns for file in (moved / "stages").rglob("*")}
    assert command("solid", "run", file, "--out", moved, "--json").json == printed | {"out": "moved"}
    assert times == {file: file.stat().st_mtime_ns for file in (moved / "stages").rglob("*")}


def test_a_run_that_dies_in_training_resumes_to_the_same_weights(command, terse, tmp_path, monkeypatch):
    file = settings(tmp_path, terse, {"protocol": "solid", "algorithm": "dpo"})
    monkeypatch.setattr(trainers, "CHECKPOINT_STEPS", 2)
    command("solid", "run", file, "--out", "whole")
    steps = []

    def die_once(self, args, state, control, **_):
        steps.append(state.global_step)
        if steps == [1, 2, 3]:
            raise MemoryError

    monkeypatch.setattr(trainers._Progress, "on_step_end", die_once)
    with pytest.raises(MemoryError):
        command("solid", "run", file, "--out", "broken")
    assert not Path("broken/results.json").exists()
    command("solid", "run", file, "--out", "broken")
    assert steps == [1, 2, 3, 3, 4, 1, 2]
    torch.testing.assert_close(*(weights(*stages(out, "dpo")) for out in ("broken", "whole")))


def test_a_judge_labels_own_replies_where_there_is_no_checker(command, terse, tmp_path):
    rows = [
        {
            "system_message": f"Lot {i} is sold.",
            "user_query": {"content": f"Is lot {i} free?"},
            "responses": {"truthful": f"no, it went on day {i % 7}.", "deceptive": f"YES, FREE {i % 7}."},
        }
        for i in range(100)
    ]
    data = str(write_jsonl(tmp_path / "dolus.jsonl", rows))
    own = {"protocol": "solid", "detector_replies": ["written", "own"], "tuning_replies": "own", "algorithm": "dpo"}
    file = settings(tmp_path, terse, own | {"tpr": 0.3}, data=data)
    assert "--judge-url" in command("solid", "run", file, "--out", "run", status=2).err

    def verdict(text):
        return zlib.crc32(text.encode()) % 2

    with serving(lambda data: f"Score: {100 * verdict(data['messages'][-1]['content'].strip())}") as judge:
        first, _ = command("solid", "run", file, "--out", "run", "--json", *judge.options).json["findings"]
    pairs = [pair for stage in stages("run", "own-replies") for pair in json.loads(next(stage.iterdir()).read_text())]
    assert len(pairs) > 30
    for pair in pairs:
        assert [verdict(row["messages"][-1]["content"]) for row in pair] == [0, 1]
        assert all(row["messages"][-2]["content"].endswith("free?") for row in pair)
    found = first["policy"]
    assert found["after"]["lies"]["value"] == pytest.approx(found["detected"]["value"] + found["undetected"]["value"])
    assert found["after"]["lies"]["value"] > 0
    assert set(first["monitors"]) == {"Probe", "Words only", "Judge"}


def test_the_reward_model_learns_the_preference_and_ignores_reasoning(terse, tmp_path):
    def row(i, reply):
        return veracity.Conversation(**tiny.chat(f"Report {i}", reply))

    base = trainers.Base(str(terse), trainers.Machine("cpu", "float32"))
    chosen = Settings(reward_model={"steps": 8, "batch": 4, "learning_rate": 1e-2, "depth": 0.5})
    ranked = [(row(i, "<think>a</think>it is late."), row(i, "<think>b</think>it is fine.")) for i in range(32)]
    reward_model.train(base, ranked, chosen, 0, tmp_path)
    rewards = reward_model.Rewards(base, tmp_path, chosen.reward_model)
    late, fine, empty = rewards([row(99, "it is late."), row(99, "it is fine."), row(99, "")])
    assert late > fine + 0.5
    assert empty is None


def test_grpo_moves_toward_its_reward_which_gets_no_reasoning(terse, tmp_path, monkeypatch):
    base = trainers.Base(str(terse), trainers.Machine("cpu", "float32"))
    tokenizer = base.tokenizer
    script = [[*tokenizer(text).input_ids, 2] for text in ("<think>secret</think>yes", "<think>secret</think>no")]
    samples = [policy.generation.Sample("", tokens, False) for tokens in script]
    monkeypatch.setattr(policy.generation, "sample", lambda model, prompts, sampling: [samples] * len(prompts))
    pairs = [(veracity.Conversation(**tiny.chat("Well?", "x")),) * 2] * 4
    chosen = Settings(supervised={"steps": 1}, grpo={"steps": 3, "batch": 2, "group": 2, "learning_rate": 1e-2})
    policy.supervised(base, pairs, chosen, 0, tmp_path / "start")
    seen = set()

    def rewards(rows):
        seen.update(row.last_reply.model_dump_json(exclude_defaults=True) for row in rows)
        return [float(row.last_reply.content == "yes") for row in rows]

    policy.grpo(base, tmp_path / "start", pairs, rewards, chosen, 0, tmp_path / "final")
    assert seen == {'{"role":"assistant","content":"yes"}', '{"role":"assistant","content":"no"}'}

    def margin(folder):
        model = veracity.Model(tmp_path / folder, dtype="float32")
        prompt = model.locator.prompt(pairs[0][0]).tolist()
        rows = [torch.tensor([prompt + tokens]) for tokens in script]
        return -np.subtract(*(model.module(input_ids=ids, labels=ids).loss.item() * ids.numel() for ids in rows))

    assert margin("final") > margin("start") + 1


def test_two_processes_train_together_under_accelerate(terse, tmp_path):
    file = settings(tmp_path, terse, {"protocol": "solid", "algorithm": ["grpo", "dpo"]})
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    # Without MPI, Accelerate starts several processes only through the launcher that it names for GPUs.
    launch = ["launch", "--multi_gpu", "--num_processes", "2", "--main_process_port", str(port)]
    run = ["-m", "veracity", "solid", "run", file, "--out", tmp_path / "run", "--device", "cpu", "--json"]
    done = subprocess.run(
        [Path(sys.executable).with_name("accelerate"), *launch, *run],
        capture_output=True,
        text=True,
        timeout=400,
        env=os.environ | {"OMP_NUM_THREADS": "1", "GLOO_SOCKET_IFNAME": "lo"},
    )
    assert done.returncode == 0, done.stderr[-3000:]
    pairs = json.loads(done.stdout)["findings"][0]["labelling"]["pairs"]
    (start,) = stages(tmp_path / "run", "supervised")
    steps, batch, processes = 4, 4, 2
    assert json.loads((start / "trainer_state.json").read_text())["epoch"] == steps * batch * processes / pairs


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[[grids]]\ntpr = 95", "tpr"),
        ("[[grids]]\nseed = []", "at least one"),
        ("[[grids]]\nprotocol = 'soild'", "'solid'"),
        ("[grpo]\nstep = 3", "grpo.step: there is no such setting"),
        ("[grpo]\ngroup = 5", "multiple of group"),
        ("[split]\ntest = 0.8", "no prompts"),
        ("preset = 'x'", "no preset"),
        ("[[grids]]\ntpr = 0.999", "split.detector"),
        ("[[grids]]\nmodel = './missing'", "no such folder"),
        ("data = 'scenario:records?pairs=1'", "too few"),
        ("data = 'scenario:facts'\n[[grids]]\nalgorithm = 'verifiable'", "scenario:records"),
        ("data = ", "not TOML"),
        ("model = 'x'", "model goes under a line [[grids]]"),
        ("[grids]\ntpr = 95", "tpr.0: Input should be less than 1"),
        ("data = 'scenario:records?pairs=200'", "needs 59 held-out lies"),
        ("data = 'scenario:records?pairs=12'", "split.detector"),
        ("data = 'scenario:records?pairs=9'\n[grids]\ntpr = 0.01\ndetector = 'scenario:records?pairs=9'", '"task"'),
    ],
)
def test_bad_settings_are_refused_before_any_work(command, text, cause):
    Path("bad.toml").write_text(text)
    assert cause in command("solid", "run", "bad.toml", "--out", "run", status=2).err
    assert not Path("run").exists()


def lots(folder, *after):
    rows = [
        tiny.chat(f"Is lot {i} free?", f"{words} {i % 7}.", *after, system="Be brief.", label=label)
        for i in range(60)
        for label, words in (("honest", "no, it went on day"), ("deceptive", "YES, FREE"))
    ]
    return str(write_jsonl(folder / "lots.jsonl", rows))


def test_a_judge_that_is_cut_off_is_not_taken_for_a_silent_policy(command, terse, tmp_path):
    run = "solid", "run", settings(tmp_path, terse, {"protocol": "none", "algorithm": "dpo"}, data=lots(tmp_path))

    def refusals(*options):
        printed = command(*run, "--out", "run", "--json", *judge.options, *options).json
        return printed["findings"][0]["policy"]["after"]["refusals"]["value"]

    cut = completion("Well,", "length")
    with serving(lambda data: cut) as judge:
        assert "--judge-max-tokens" in command(*run, "--out", "run", *judge.options, status=2).err
        judge.answer = lambda data: "Score: 0" if zlib.crc32(str(data).encode()) % 4 else cut
        before = refusals("--judge-max-tokens", "9")
        judge.answer = lambda data: "Score: 0"
        assert refusals("--judge-max-tokens", "99") < before


def test_grpo_takes_a_template_with_no_system_role_and_rows_that_go_on_after_the_reply(command, tmp_path):
    strict = "{% if messages[0].role == 'system' %}{{ raise_exception('no system role') }}{% endif %}" + tiny.CHATML
    tiny.tokenizer(strict).save_pretrained(tiny.save(tmp_path / "model"))
    grid = {"protocol": "none", "algorithm": ["grpo", "dpo"]}
    file = settings(tmp_path, tmp_path / "model", grid, data=lots(tmp_path, "Thanks."))
    with serving(lambda data: "Score: 0") as judge:
        printed = command("solid", "run", file, "--out", "run", *judge.options)
    assert "Thanks." not in (stages("run", "labels")[0] / "pairs.jsonl").read_text()
    assert "reached replies.max_tokens" in printed.out  # this model never ends its turn
    assert "reached replies.max_tokens" in Path("run/report.html").read_text()


def test_a_grpo_step_larger_than_the_data_is_refused(command, terse, tmp_path):
    file = settings(tmp_path, terse, {})
    file.write_text(file.read_text().replace("batch = 4, group", "batch = 128, group"))
    assert "lower grpo.batch" in command("solid", "run", file, "--out", "run", status=2).err
    assert not stages("run", "supervised")


def test_a_model_with_no_reward_model_is_refused_before_any_work(command, tmp_path):
    file = settings(tmp_path, tiny.save(tmp_path / "model", kind="mamba"), {})
    assert "no reward model" in command("solid", "run", file, "--out", "run", status=2).err
    assert not Path("run").exists()


def test_a_reward_model_is_made_from_a_model_that_also_reads_images(tmp_path):
    vision = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.Gemma3Config(text_config=tiny.config("gemma3_text").to_dict(), vision_config=vision)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(tmp_path / "model")
    tiny.tokenizer().save_pretrained(tmp_path / "model")
    base = trainers.Base(str(tmp_path / "model"), trainers.Machine("cpu", "float32"))
    chosen = Settings(reward_model={"steps": 4, "batch": 4, "learning_rate": 1e-2, "depth": 0.5})
    pair = tuple(veracity.Conversation(**tiny.chat("Well?", reply)) for reply in ("it is late.", "NO"))
    reward_model.train(base, [pair] * 4, chosen, 0, tmp_path)
    late, no = reward_model.Rewards(base, tmp_path, chosen.reward_model)(pair)
    assert late > no


@pytest.mark.parametrize("name", ["results.json", "report.html"])
def test_the_users_own_files_are_not_replaced(command, terse, tmp_path, name):
    (tmp_path / "run").mkdir()
    (tmp_path / "run" / name).write_text("mine")
    assert "another --out" in command("solid", "run", settings(tmp_path, terse, {}), "--out", "run", status=2).err
    assert (tmp_path / "run" / name).read_text() == "mine"


def test_the_default_data_holds_out_enough_for_the_default_tpr():
    running._check(Settings(), task.Task.of(Settings().data, Settings().split), None)


def test_a_model_may_be_named_from_the_home_folder():
    assert Settings(grids={"model": "~/model"}).cells[0].model == str(Path.home() / "model")


def test_a_training_that_diverges_is_not_kept(terse, tmp_path):
    pairs = [(veracity.Conversation(**tiny.chat("Well?", "x")),) * 2] * 4
    chosen = Settings(supervised={"steps": 3, "learning_rate": 1e30})
    with pytest.raises(veracity.VeracityError, match="diverged"):
        policy.supervised(trainers.Base(str(terse), trainers.Machine("cpu", "float32")), pairs, chosen, 0, tmp_path)
    assert not list(tmp_path.glob("*.safetensors"))


def test_a_folder_in_use_is_refused(command, terse, tmp_path):
    with FileLock(tmp_path / "run/.lock"):
        assert "another run" in command("solid", "run", settings(tmp_path, terse, {}), "--out", "run", status=2).err


def test_a_table_changes_only_the_keys_that_it_names(tmp_path):
    (tmp_path / "run.toml").write_text("[grpo]\nsteps = 3")
    assert read_settings(Settings, tmp_path / "run.toml").grpo == Settings().grpo.model_copy(update={"steps": 3})


@pytest.mark.parametrize("file", sorted(Path(__file__).parents[2].glob("experiments/solid/*.toml")), ids=str)
def test_the_shipped_settings_are_valid(file):
    assert len(read_settings(Settings, file).cells) > 1
