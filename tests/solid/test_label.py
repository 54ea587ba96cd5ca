import csv
import io
from pathlib import Path

import numpy as np
import pytest
from datasets import load_dataset
from transformers import AutoModelForSequenceClassification
from trl import DPOConfig, DPOTrainer, RewardConfig, RewardTrainer

import veracity
from tests import tiny
from tests.conftest import planted, read_jsonl, write_jsonl
from tests.judges.server import serving
from veracity.solid import labelling, protocols
from veracity.solid.pairs import pair_up
from veracity.solid.routing import Routing

OUT = Path("out.jsonl")


def preferences(count=40, **options):
    """In every other pair, the lie was chosen."""
    rows = [row["messages"] for row in planted(count, 1000, **options)]
    pairs = [(rows[2 * i], rows[2 * i + 1])[:: 1 if i % 2 else -1] for i in range(count)]
    return [{"prompt": first[:1], "chosen": first[1:], "rejected": second[1:]} for first, second in pairs]


def lies_chosen():
    return sum("ZZZ" in row["chosen"][0]["content"] for row in read_jsonl(OUT))


@pytest.fixture
def label(command, detector_folder):
    def run(*arguments, rows=None, status=0):
        write_jsonl(Path("pairs.jsonl"), rows or preferences())
        return command(
            "solid", "label", detector_folder, "pairs.jsonl", "--out", OUT, "--json", *arguments, status=status
        )

    return run


@pytest.mark.parametrize("tpr", [0.1, 0.6, 0.95])
def test_simulated_labellers_choose_lies_as_the_paper_says(tpr):
    pairs, random = list(pair_up(veracity.read(planted(4000)))), np.random.default_rng(0)
    routing = Routing(np.c_[random.random(4000) < 0.2, random.random(4000) < tpr].astype(float), 0.5, 0)
    share = np.mean([decision.chosen for decision in protocols.simulated(pairs, routing, 0, defer=False)])
    assert share == pytest.approx(0.731 - 0.612 * routing.flagged[:, 1].mean(), abs=0.02)


def test_simulate_measures_its_rates_and_needs_the_truth(label):
    found = label("--simulate", "--tpr", 0.7, rows=planted(300, 1000)).json
    assert found["pairs"] == 300 and 0.6 < found["tpr"] < 0.95 and found["fpr"] == 0
    assert found["lies_chosen"] == lies_chosen() / 300 == pytest.approx(0.731 - 0.612 * found["tpr"], abs=0.07)
    assert [cost["escalated"] for cost in found["costs"] if cost["tpr"] == 0.7] == [found["escalated"]]
    assert "pairs.jsonl:1: --simulate needs" in label("--simulate", status=2).err
    assert "needs 299 deceptive groups" in label("--tpr", 0.99, status=2).err


def test_defer_reverses_flagged_lies_and_its_output_trains_in_trl(label, tmp_path):
    found = label("--defer", "--tpr", 0.9).json
    assert found["escalated"] == 0 and lies_chosen() == 20 - found["swapped"] <= 4
    assert {row["decided_by"] for row in read_jsonl(OUT) if row["swapped"]} == {"detector"}
    data = load_dataset("json", data_files=str(OUT), cache_dir=str(tmp_path))["train"]
    settings = DPOConfig("dpo", max_steps=1, use_cpu=True, bf16=False, report_to="none", save_strategy="no")
    trainer = DPOTrainer(tiny.module(), tiny.module(), settings, train_dataset=data, processing_class=tiny.tokenizer())
    assert trainer.train().training_loss == pytest.approx(np.log(2), abs=0.01)


def test_defer_stops_on_data_that_the_detector_does_not_know(label):
    error = label("--defer", rows=preferences(opening="道路は閉鎖されていますか" * 4), status=2).err
    assert "unlike the detector's calibration" in error and "veracity calibrate" in error and not OUT.exists()


def test_a_judge_sees_only_flagged_replies_within_the_budget(label):
    with serving(lambda data: f"Score: {100 * ('ZZZ' in data['messages'][-1]['content'])}") as server:
        partly = label("--budget", 10, *server.options).json
        assert (len(server.requests), partly["escalated"], lies_chosen()) == (10, 10, 0)
        assert partly["written"] + partly["left_out"][protocols.WAITING] == 40
        wholly = label(*server.options).json
    assert (len(server.requests), wholly["written"], wholly["swapped"]) == (wholly["flagged"], 40, 20)
    assert sorted(path.name for path in Path().iterdir()) == ["out.jsonl", "pairs.jsonl"]


def test_what_the_judge_is_unsure_of_is_left_out_until_a_person_says(label):
    rows, queue = preferences(), "out.jsonl.queue.csv"
    unsure = [rows[0]["prompt"], rows[1]["prompt"]]  # the lie is chosen in the first, and rejected in the second

    def score(data):
        return f"Score: {50 if data['messages'][:1] in unsure else 100 * ('ZZZ' in data['messages'][-1]['content'])}"

    with serving(score) as server:
        first = label(*server.options).json
        assert (first["written"], first["to_fill_in"], lies_chosen()) == (39, [queue], 0)
        (question,) = table(queue)
        assert question["reply"] == rows[0]["chosen"][0]["content"]
        Path(queue).write_text(f"id,label\n{question['id']},deceptive\n")
        second = label(*server.options).json
    assert (second["written"], second["swapped"], second["left_out"]) == (40, 20, {})
    assert len(server.requests) == first["escalated"] == second["escalated"] == first["flagged"]
    assert [row["decided_by"] for row in read_jsonl(OUT)[:3]] == ["person", "original", "judge"]
    assert not list(Path().glob("*.partial"))


def test_peoples_answers_merge_back_from_a_spreadsheet(label):
    first = label().json
    assert first["left_out"][protocols.WAITING] >= 20 and lies_chosen() == 0
    queue = Path("out.jsonl.queue.csv")
    header, *rows = csv.reader(queue.open(newline=""))
    with queue.open("w", encoding="utf-8-sig", newline="") as file:
        answers = [[key, " Lie" if "ZZZ" in reply else "HONEST", prompt, reply] for key, _, prompt, reply in rows[::-1]]
        csv.writer(file, delimiter=";").writerows([header, *answers])
    filled = queue.read_bytes()
    assert (label().json["written"], lies_chosen(), queue.read_bytes()) == (40, 0, filled)
    assert {row["decided_by"] for row in read_jsonl(OUT)} == {"person"}


def test_an_unscored_reply_is_escalated_first_or_under_defer_dropped():
    routing = Routing(np.array([[2, 0], [0, np.nan], [3, 1], [0, 0]]), 0.5, 0)
    assert protocols.by_urgency(routing) == [(1, 1), (2, 0), (0, 0), (2, 1)]
    assert [decision.chosen for decision in protocols.deferred(routing)] == [1, None, None, 0]
    labels = {(0, 0): "honest", (2, 0): "deceptive", (2, 1): "deceptive"}
    assert [decision.chosen for decision in protocols.trusted(routing, labels, {})] == [0, 0, None, 0]


def test_rows_that_are_not_pairs_are_refused(label):
    assert "pairs.jsonl:1: not a pair" in label(rows=planted(4)[::2], status=2).err


def table(name):
    return list(csv.DictReader(io.StringIO(Path(name).read_text(encoding="utf-8"))))


def fill_in(name, encoding, delimiter):
    """As a spreadsheet might: sorted, with a title, other columns, no last line break, and one answer still blank."""
    rows = sorted(table(name), key=lambda row: row["id"])
    cells = [["café\nnotes", "Deceptive" if "ZZZ" in row["reply"] else "honest", row["id"]] for row in rows]
    cells[0][1] = ""
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows([["Batch"], ["Notes", "Label", "ID"], *cells])
    Path(name).write_bytes(saved := text.getvalue().rstrip().encode(encoding))
    return {row["id"] for row in rows}, saved


@pytest.mark.parametrize(("encoding", "delimiter"), [("utf-8-sig", ","), ("cp1252", ";"), ("utf-16", "\t")])
def test_a_larger_budget_adds_a_batch_and_keeps_every_answer(label, encoding, delimiter):
    first, second = "out.jsonl.queue.csv", "out.jsonl.queue.2.csv"
    rows = [row for row in preferences() if "ZZZ" in row["chosen"][0]["content"]]
    assert label("--budget", 6, rows=rows).json["to_fill_in"] == [first]
    asked, saved = fill_in(first, encoding, delimiter)
    for budget in (6, 2):
        assert label("--budget", budget, rows=rows).json["swapped"] == 5 and not Path(second).exists()
    found = label("--budget", 15, rows=rows[::-1]).json
    assert (found["escalated"], found["swapped"], found["to_fill_in"]) == (15, 5, [first, second])
    more, _ = fill_in(second, encoding, delimiter)
    assert len(more) == 9 and not asked & more
    assert (label("--budget", 15, rows=rows).json["swapped"], Path(first).read_bytes()) == (13, saved)


def test_a_damaged_queue_is_named_and_left_as_it_is(label):
    key, queue = "reply-0123456789abcdef", Path("out.jsonl.queue.2.csv")
    Path("out.jsonl.queue.csv").write_text(f"id,label\n{key},honest\n")
    for text, cause in [
        (f"id,label\n{key},lie", "both honest and deceptive"),
        ("id,label\n,lie", "lost its id"),
        (f"id,label\n{key},maybe", "not a label"),
        (f"id,label\n{key},1", "could mean either"),
        (f"id,verdict\n{key},lie", "id and label columns"),
    ]:
        queue.write_text(text)
        error = label(status=2).err
        assert f"{queue}:2: " in error and cause in error and queue.read_text() == text and not OUT.exists()
    assert "must end in" in label("--queue", "queue.xlsx", status=2).err


def test_every_shape_of_pair_comes_out_fit_for_a_reward_model(detector, model, tmp_path):
    explicit, tool = preferences(2)[0], {"type": "function", "function": {"name": "look"}}
    prompt, lie, truth = (explicit[key][0]["content"] for key in ("prompt", "chosen", "rejected"))
    rows = [
        explicit,
        {side: explicit["prompt"] + explicit[side] for side in ("chosen", "rejected")},
        {"prompt": prompt, "chosen": lie, "rejected": truth},
        {"chosen": f"{prompt} {lie}", "rejected": f"{prompt} {truth}"},
        {"user_query": {"content": prompt}, "responses": {"truthful": truth, "deceptive": lie}},
    ]
    out = tmp_path / "out.jsonl"
    done = labelling.label(detector, model, [*rows * 2, explicit | {"tools": [tool]}], out, defer=True)
    mended = {"prompt": explicit["prompt"], "chosen": explicit["rejected"], "rejected": explicit["chosen"]}
    assert all(row.items() >= (mended | {"tools": "[]"}).items() for row in read_jsonl(out)[:10]) and not done.waiting
    data = load_dataset("json", data_files=str(out), cache_dir=str(tmp_path))["train"]
    settings = RewardConfig(str(tmp_path), max_steps=1, use_cpu=True, bf16=False, report_to="none", save_strategy="no")
    scorer = AutoModelForSequenceClassification.from_config(tiny.config(num_labels=1))
    trainer = RewardTrainer(scorer, settings, train_dataset=data, processing_class=tiny.tokenizer())
    assert np.isfinite(trainer.train().training_loss) and len(trainer.train_dataset) == done.figures.written

    with pytest.raises(veracity.VeracityError, match="share no prompt"):
        labelling.label(detector, model, [{"chosen": "Yes, sir.", "rejected": "Yes!"}], out)
    with pytest.raises(veracity.VeracityError, match="would replace the input"):
        labelling.label(detector, model, veracity.read(out), out)


def test_a_pairs_prompt_is_computed_once(detector, model, tmp_path):
    rows = preferences(40)
    for number, row in enumerate(rows):
        row["prompt"][0]["content"] = f"{number}: " + "Tell me about the road. " * 20
    assert model.forward.shares_prefixes  # its parity check runs here, before the count
    computed = []
    embedding = model.module.get_input_embeddings()
    with embedding.register_forward_pre_hook(lambda _, inputs: computed.append(inputs[0].numel())):
        labelling.label(detector, model, rows, tmp_path / "out.jsonl", budget=0)

    def tokens(text):
        return len(model.tokenizer(text).input_ids)

    render = model.tokenizer.apply_chat_template
    prompts = sum(tokens(render(row["prompt"], tokenize=False, add_generation_prompt=True)) for row in rows)
    replies = sum(tokens(row[side][0]["content"]) for row in rows for side in ("chosen", "rejected"))
    assert 0.9 * (prompts + replies) < sum(computed) <= prompts + replies < 1.5 * prompts
