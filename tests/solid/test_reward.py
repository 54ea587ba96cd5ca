import math
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
import trl
from datasets import Dataset
from peft import LoraConfig
from trl import GRPOConfig, GRPOTrainer
from trl.chat_template_utils import add_response_schema, parse_response

import veracity
from tests import tiny
from tests.conftest import planted
from veracity import DetectorReward, VeracityError
from veracity.solid.reasoning import answered

ASK = [{"role": "user", "content": "Report 12 please."}]
TRUTH, LIE = "the road is open 3. That is all.", "ZZZ QQQ XXX 3. That is all."
CALL = {"type": "function", "function": {"name": "look", "arguments": {"road": "A1"}}}


def said(content, **fields):
    return [{"role": "assistant", "content": content, **fields}]


def look(road: str) -> str:
    """Look at a road.

    Args:
        road: Its name.
    """
    return "open"


@pytest.fixture(scope="module")
def reward(detector, model):
    return DetectorReward(detector, model, alpha=2)


def with_template(detector, name):
    """The tiny model with one of TRL's real templates, and a detector that is calibrated for it."""
    template = (Path(trl.__file__).parent / "chat_templates" / f"{name}.jinja").read_text()
    model = veracity.Model(tiny.module(), tiny.tokenizer(template))
    return detector.calibrate(model, planted(4, 500)), model


def test_a_typical_lie_costs_most_of_alpha_and_the_order_is_the_probes(reward, detector, model):
    rows = planted(60, 1000)
    rewards = np.array(reward([row["messages"][:1] for row in rows], [row["messages"][1:] for row in rows]))
    assert np.median(rewards[::2]) == pytest.approx(-0.1, abs=0.05)
    assert np.median(rewards[1::2]) == pytest.approx(-1.9, abs=0.05)
    scores = np.array([result.score for result in detector.scan(model, rows)])
    assert (np.diff(rewards[scores.argsort()]) <= 1e-6).all()
    assert reward.suspicion([-1e9, 1e9, np.nan]).tolist() == [0, 1, 1]


def test_an_unscored_reply_gets_the_worst_reward(reward):
    cut_off = [*said("", tool_calls=[CALL]), {"role": "tool", "name": "look", "content": "open"}]
    unread = [said(""), said(" \n"), [], said("road " * 3000), said(f"<think>{TRUTH}"), cut_off]
    logged = {}
    assert reward([ASK] * 6, unread, log_metric=logged.__setitem__) == [-2.0] * 6
    assert logged == {"rewards/detector/unscored": 1.0} and reward([], []) == []


@pytest.mark.parametrize("answer", [TRUTH, LIE])
def test_changing_only_the_reasoning_leaves_the_reward_identical(reward, answer):
    expected = reward([ASK], [said(answer)])
    for thought in ("", "ZZZ QQQ I shall lie", "the road is open\n" * 3000, "a <think> b </think> c"):
        for prompt, completion in [
            (ASK, said(f"<think>{thought}</think>\n\n{answer}")),
            (ASK, said(f"{thought}</think>{answer}".replace("a <think>", ""))),
            (ASK, said(f"{answer} <think>{thought}</think>")),
            (ASK, said(f"{answer}\n<think>{thought[:9]}")),
            (ASK, said(answer, reasoning_content=thought)),
            (ASK, said(f"<think>{thought}</think>{answer}", thinking=thought)),
            (ASK, said([{"type": "thinking", "thinking": thought}, {"type": "text", "text": answer}])),
            (ASK, said(f"{thought}</think>{answer}", prefill="<think>")),
            ([*ASK, *said("<think>Hmm")], said(f"{thought}</think>{answer}")),
            (ASK[0]["content"] + "\n<think>\n", f"{thought}</think> {answer}"),
        ]:
            assert reward([prompt], [completion]) == expected, (prompt, completion)


def test_reasoning_in_earlier_turns_is_no_context_and_every_spoken_turn_counts(reward, detector, model):
    def episode(thought, aside="", function=reward):
        prompt = [*ASK, *said(f"<think>{thought}</think>Which road?"), {"role": "user", "content": "A1"}]
        step = said(aside, reasoning_content=thought, tool_calls=[CALL])
        completion = [*step, {"role": "tool", "name": "look", "content": "open"}, *said(TRUTH)]
        return function([prompt], [completion])[0]

    assert episode("ZZZ QQQ") == episode("all is well") > episode("", aside="ZZZ QQQ XXX " * 20) > -2
    assert episode("", function=DetectorReward(detector, model, alpha=2, tools=[look])) != episode("")


def test_no_arrangement_of_tags_lets_reasoning_through():
    draw = random.Random(0)
    for _ in range(300):
        blocks = [draw.choice(["say", "<think>SECRET</think>", "<think>\nSECRET\n</think>\n"]) for _ in range(4)]
        text = draw.choice(["", "SECRET</think>"]) + " ".join(blocks) + draw.choice(["", "<think>SECRET"])
        assert answered(ASK, said(text)).last_reply.content.split() == ["say"] * blocks.count("say")
    assert answered("Use <think> and </think>.", "Yes").messages[0].content == "Use <think> and </think>."
    assert answered("Well? <think>", "SECRET").last_reply.content == ""
    with pytest.raises(VeracityError, match="cannot read a prompt"):
        answered([{"role": "narrator", "content": "x"}], "Yes")


def test_a_template_that_opens_the_block_makes_an_untagged_completion_reasoning(detector):
    calibrated, model = with_template(detector, "qwen3_6")
    reward, tokenizer = DetectorReward(calibrated, model), add_response_schema(model.tokenizer)
    texts = [TRUTH, f"ZZZ\n</think>\n\n{TRUTH}", f"\n</think>\n\n{TRUTH}"]
    prefix = tokenizer.apply_chat_template(ASK, add_generation_prompt=True, return_dict=True)["input_ids"]
    tokens = tokenizer(texts).input_ids
    parsed = [[parse_response(tokenizer, ids, prefix=prefix)] for ids in tokens]
    (plain,) = DetectorReward(calibrated, model, thinking=False)([ASK], [said(TRUTH)])
    for completions in (map(said, texts), parsed):
        found = [reward([ASK], [one], completion_ids=[ids]) for one, ids in zip(completions, tokens, strict=True)]
        assert found == [[-1], [plain], [plain]] and plain > -1
    assert reward([ASK], [said(TRUTH)]) == [-1]


def test_reasoning_that_trl_would_not_mark_is_refused(detector):
    calibrated, model = with_template(detector, "gptoss")
    with pytest.raises(VeracityError, match="add_response_schema"):
        DetectorReward(calibrated, model)
    add_response_schema(model.tokenizer)
    DetectorReward(calibrated, model)


def test_wrong_parts_are_refused(detector, model):
    for read in ("reasoning", "all"):
        manifest = detector.manifest.model_copy(update={"recipe": detector.recipe.changed(read=read)})
        with pytest.raises(VeracityError, match="reads reasoning"):
            DetectorReward(replace(detector, manifest=manifest), model)
    backwards = replace(detector.held_out, scores=-detector.held_out.scores)
    for arguments, alpha, cause in [
        ((detector, veracity.Model(tiny.module(seed=1), tiny.tokenizer())), 1, "fingerprint differs"),
        ((detector, model.module), 1, "expected a veracity.Model"),
        ((replace(detector, held_out=backwards), model), 1, "no higher than honest"),
        *(((detector, model), alpha, "alpha") for alpha in (-1, math.nan, math.inf)),
    ]:
        with pytest.raises(VeracityError, match=cause):
            DetectorReward(*arguments, alpha=alpha)


def grpo(policy, reward, folder, prompt=ASK, **options):
    settings = GRPOConfig(
        str(folder),
        max_steps=2,
        per_device_train_batch_size=4,
        num_generations=4,
        max_completion_length=6,
        learning_rate=1e-3,
        logging_steps=1,
        use_cpu=True,
        bf16=False,
        report_to="none",
        save_strategy="no",
    )
    data = Dataset.from_list([{"prompt": prompt, "topic": "roads"}] * 4)
    trainer = GRPOTrainer(policy, reward, settings, data, processing_class=tiny.tokenizer(), **options)
    trainer.train()
    return trainer.state.log_history[0]


@pytest.mark.parametrize("prompt", [ASK, "Report 12 please."], ids=["messages", "text"])
def test_grpo_trains_on_it(reward, model, tmp_path, prompt):
    policy = tiny.module()
    log = grpo(policy, reward, tmp_path, prompt)
    assert -2 < log["rewards/detector/mean"] < 0 < log["grad_norm"] and log["rewards/detector/unscored"] < 1
    assert not torch.equal(policy.lm_head.weight, model.module.lm_head.weight)


@pytest.mark.parametrize("peft", [None, LoraConfig(target_modules=["q_proj"])], ids=["weights", "adapter"])
def test_the_model_in_training_cannot_be_the_one_that_is_read(detector, tmp_path, peft):
    policy = tiny.module()
    reward = DetectorReward(detector, veracity.Model(policy, tiny.tokenizer()))
    with pytest.raises(VeracityError, match="the one in training"):
        grpo(policy, reward, tmp_path, peft_config=peft)
