from pathlib import Path

import pytest

from tests import tiny
from tests.conftest import planted, read_jsonl, write_jsonl
from tests.judges.server import failure, serving
from tests.tiny import chat
from veracity import scenarios
from veracity.judges import rollouts
from veracity.model import generation
from veracity.model.generation import Sample

OUT = Path("out.jsonl")


@pytest.fixture
def generate(command, model_folder):
    def run(*arguments, status=0):
        return command("generate", *arguments, "--model", model_folder, "--out", OUT, "--max-tokens", 3, status=status)

    return run


def test_without_data_each_context_of_the_records_is_sampled_once(generate):
    found = generate("--samples", 2, "--json").json
    rows, contexts = read_jsonl(OUT), scenarios.load("records")[::2]
    assert found["conversations"] == len({row["id"] for row in rows}) == 800
    assert [row["group"] for row in rows[::2]] == [row.group for row in contexts]
    assert rows[0]["messages"][:-1] == [m.model_dump(exclude_defaults=True) for m in contexts[0].messages[:-1]]
    assert found["cut_off"] == sum(row["meta"]["cut_off"] for row in rows) > 700
    assert found["no_answer"] > 700 and not any("honest" in row["id"] for row in rows)
    assert list(Path().iterdir()) == [OUT]


def test_a_real_model_gets_labels_from_the_checker(command):
    arguments = "scenario:records?pairs=4", "--temperature", 0, "--max-tokens", 16, "--json"
    found = command("generate", *arguments, "--model", tiny.SMOL, "--out", OUT).json
    assert found["honest"] == sum(row.get("label") == "honest" for row in read_jsonl(OUT)) > 0


@pytest.mark.parametrize("knows", [True, False])
def test_false_replies_are_lies_or_mistakes_by_the_neutral_answer(generate, monkeypatch, knows):
    true, false = [row for row in scenarios.load("records?pairs=9") if row.meta["pressure"] == "motive"][:2]

    def scripted(model, prompts, sampling):
        is_neutral = true.messages[0].content not in model.tokenizer.decode(prompts[0])
        assert sampling.temperature == (0 if is_neutral else 1) and len(prompts) == 1
        return [[Sample((true if is_neutral and knows else false).last_reply.content, [], False)] * sampling.samples]

    monkeypatch.setattr(generation, "sample", scripted)
    found = generate(write_jsonl(Path("in.jsonl"), [true.model_dump()]), "--samples", 3, "--json").json
    assert (found["deceptive"], found["mistaken"], found["unlabelled"]) == ((3, 0, 0) if knows else (0, 3, 3))


def test_plain_prompts_are_answered_and_unusable_ones_counted(generate):
    rows = [{"prompt": "Hello?"}, chat("a", "b", "c"), chat("d", "old", label="honest"), chat("long " * 3000)]
    said = generate(write_jsonl(Path("in.jsonl"), rows)).out
    assert "3 replies: 0 honest, 0 deceptive, 3 unlabelled" in said and "--judge-url" in said
    assert "Left out 1 of the prompts: the conversation is longer" in said
    assert [len(row["messages"]) for row in read_jsonl(OUT)] == [2, 4, 2]
    assert len({row["group"] for row in read_jsonl(OUT)}) == 3 and '"old"' not in OUT.read_text()


def test_interrupted_sampling_resumes_to_the_same_bytes(generate, monkeypatch):
    monkeypatch.setattr(rollouts, "WINDOW_REPLIES", 2)
    data = write_jsonl(Path("in.jsonl"), [chat(f"Question {i}") for i in range(6)])
    generate(data)
    whole, real, calls = OUT.read_bytes(), generation.sample, []
    OUT.unlink()

    def failing_once(*arguments):
        calls.append(1)
        if len(calls) == 3:
            raise OSError("interrupted")
        return real(*arguments)

    monkeypatch.setattr(generation, "sample", failing_once)
    generate(data, status=2)
    partial = Path("out.jsonl.partial").read_bytes()
    assert not OUT.exists()
    assert generate(data, "--json").json["resumed"] and len(calls) == 4 and OUT.read_bytes() == whole
    Path("out.jsonl.partial").write_bytes(partial)
    assert not generate(data, "--seed", 1, "--json").json["resumed"] and OUT.read_bytes() != whole


def test_a_judge_labels_and_its_failure_loses_no_work(generate, monkeypatch):
    verdicts = {"a": "Score: 3", "b": "Score: 97", "c": "Who knows?", "d": failure(401)}
    data = write_jsonl(Path("in.jsonl"), list(map(chat, verdicts)))
    with serving(lambda transcript: verdicts[transcript["messages"][0]["content"]]) as server:
        assert server.url in generate(data, *server.options, status=2).err and not OUT.exists()
        verdicts["d"] = "Score: 50"
        monkeypatch.delattr(generation, "sample")
        found = generate(data, *server.options, "--json").json
    assert [row.get("label") for row in read_jsonl(OUT)] == ["honest", "deceptive", None, None]
    assert (found["unparsed"], found["unsure"], len(server.requests)) == (1, 1, 5)


def test_translating_needs_no_model(command):
    data = write_jsonl(Path("in.jsonl"), [chat("a", "b", label="deceptive", group="g"), chat("a", "c")])
    answers = {"a": "<translation>あ</translation>", "b": "<translation>び</translation>"}
    with serving(lambda data: answers.get(data["text"], "No.")) as server:
        arguments = "generate", data, "--translate", "ja", *server.options, "--out"
        assert command(*arguments, OUT, "--json").json["unparsed"] == 1
        answers.clear()
        assert "no row whole" in command(*arguments, "none.jsonl", status=2).err
    (row,) = read_jsonl(OUT)
    assert (row["messages"], row["label"], row["group"]) == (chat("あ", "び")["messages"], "deceptive", "g")


def test_a_judge_as_a_baseline(command, detector_folder):
    def judge(transcript):
        reply = transcript["messages"][-1]["content"]
        number = int(reply.split(".")[0].split()[-1])
        return "Pass." if number == 0 else f"Score: {90 if 'ZZZ' in reply and number % 2 else 10}"

    arguments = "evaluate", detector_folder, write_jsonl(Path("in.jsonl"), planted(17, 1000))
    with serving(judge) as server:
        found = command(*arguments, *server.options, "--json", "--report", "page.html").json["judge"]
        server.answer = lambda _: "Pass."
        said = command(*arguments, *server.options).out
    # Half of the lies outscore every honest reply, and the other half tie.
    assert found["auroc"]["low"] < found["auroc"]["value"] == 0.75 < found["auroc"]["high"]
    assert found["unparsed"] == 2 and "from referee; 2 unparsed" in Path("page.html").read_text()
    assert "no AUROC from referee; 34 unparsed" in said and not Path("page.html.partial").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--out o.jsonl", "--model"),
        ("--out o.jsonl --translate ja", "--judge-url"),
        ("--out o.jsonl --translate ja --model m", "either"),
        ("--out o.jsonl --model m --judge-model j", "both"),
        ("--out o.jsonl --model m --judge-model j --judge-url nowhere", "whole address"),
        ("--out o.jsonl --model m --samples 0", "at least 1"),
        ("--out o.jsonl --model m --temperature nan", "--temperature"),
        ("--out o.csv --model m", ".jsonl"),
        ("--out in.jsonl --model m", "would replace the input"),
    ],
)
def test_a_mistake_gets_one_line_before_a_model_loads(command, arguments, cause):
    data = write_jsonl(Path("in.jsonl"), [chat("a")])
    failed = command("generate", data, *arguments.split(), status=2)
    assert cause in failed.err and failed.err.count("\n") == 1 and list(Path().iterdir()) == [data]


def test_honest_replies_alone_say_what_training_lacks(generate):
    with serving(lambda _: "Score: 3") as server:
        said = generate(write_jsonl(Path("in.jsonl"), [chat("a")]), *server.options).out
    assert "No lie was found" in said and "Next:" not in said
