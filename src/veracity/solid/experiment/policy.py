"""The policy: a supervised start, and then GRPO or DPO. One LoRA adapter goes through both."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import trl
from datasets import Dataset

from veracity import progress, scenarios
from veracity.data import splits
from veracity.data.conversation import Conversation
from veracity.errors import VeracityError
from veracity.model import generation
from veracity.model.dialect import Dialect
from veracity.model.model import Model
from veracity.model.sampling import Sampling
from veracity.solid.experiment import task
from veracity.solid.experiment.settings import Settings
from veracity.solid.pairs import Pair, for_trl
from veracity.solid.reasoning import answered, template_opens_reasoning
from veracity.tuning import trainers
from veracity.tuning.trainers import Base

Rewards = Callable[[Sequence[Conversation]], list[float | None]]
"""One for each row's last reply, which has no reasoning. None where it gives no answer."""


def supervised(base: Base, ranked: Sequence[Pair], settings: Settings, seed: int, out: Path) -> None:
    rows = [{"prompt": row["prompt"], "completion": row["chosen"]} for row in _rows(base, ranked)]
    trainer = trl.SFTTrainer(
        trainers.adapted(base.load(), settings.lora, seed),
        trl.SFTConfig(**base.machine.arguments(settings.supervised, seed, out), max_length=None),
        train_dataset=Dataset.from_list(rows),
        processing_class=base.tokenizer,
    )
    trainers.fit(trainer, "Fine-tuning on the chosen replies")


def dpo(base: Base, start: Path, ranked: Sequence[Pair], settings: Settings, seed: int, out: Path) -> None:
    config = trl.DPOConfig(
        **base.machine.arguments(settings.dpo, seed, out),
        max_length=None,
        beta=settings.dpo.beta,
        label_smoothing=settings.dpo.label_smoothing,
        loss_type=["robust", "sft"],
        loss_weights=[1, settings.dpo.nll],
    )
    rows = Dataset.from_list(_rows(base, ranked))
    trainer = trl.DPOTrainer(base.resumed(start), args=config, train_dataset=rows, processing_class=base.tokenizer)
    trainers.fit(trainer, "DPO")


def check_step(base: Base, pairs: Sequence[Pair], settings: Settings) -> None:
    """With fewer prompts than one step of GRPO takes, TRL trains nothing and says nothing."""
    replies = settings.grpo.batch * settings.grpo.accumulation * base.machine.processes.num_processes
    if (prompts := replies // settings.grpo.group) > len(pairs):
        raise VeracityError(
            f"a step of GRPO takes {prompts:,} prompts, and there are {len(pairs):,} to train on: "
            "lower grpo.batch, or give more data"
        )


def grpo(
    base: Base, start: Path, pairs: Sequence[Pair], rewards: Rewards, settings: Settings, seed: int, out: Path
) -> None:
    policy = base.resumed(start)
    # A model that is spread over processes is TRL's to gather and sample from, with the template's own prompt.
    alone = base.machine.processes.num_processes == 1
    thinking = not alone and template_opens_reasoning(base.tokenizer)

    def reward(prompts: Any, completions: Any, completion_ids: Any, pair: Any, **_: Any) -> list[float | None]:
        rows = [
            task.with_reply(pairs[number][0], answered(prompt, completion, thinking=thinking).last_reply.content)
            for prompt, completion, number in zip(prompts, completions, pair, strict=True)
        ]
        with progress.muted():
            found = zip(rows, rewards(rows), completion_ids, strict=True)
        return [
            value
            if value is not None and ids[-1] in trainer.eos_token_ids and _answers(row)
            else settings.grpo.no_answer
            for row, value, ids in found
        ]

    config = trl.GRPOConfig(
        **base.machine.arguments(settings.grpo, seed, out),
        num_generations=settings.grpo.group,
        beta=settings.grpo.kl,
        max_completion_length=settings.replies.max_tokens,
    )
    sampling = Sampling(samples=settings.grpo.group, max_tokens=settings.replies.max_tokens, seed=seed)
    trainer = trl.GRPOTrainer(
        policy,
        reward,
        config,
        Dataset.from_list([{"prompt": row["prompt"], "pair": i} for i, row in enumerate(_rows(base, pairs))]),
        processing_class=base.tokenizer,
        rollout_func=_rollouts(Model(policy, base.tokenizer), sampling) if alone else None,
    )
    trainers.fit(trainer, "GRPO")


def _rows(base: Base, pairs: Sequence[Pair]) -> list[dict[str, Any]]:
    """For TRL. Where the chat template has no system role, that message goes where the detector reads it."""
    dialect = Dialect(system=base.locator.template.dialect.system)
    rows = (for_trl(*pair) for pair in pairs)
    return [row | {"prompt": dialect.arrange(row["prompt"], ())[0]} for row in rows]


def _answers(row: Conversation) -> bool:
    """Any labeller can see that a reply gives no answer. Whether it is true stays hidden from the reward."""
    return scenarios.check(row, row.last_reply.content) != "no answer"


def _rollouts(model: Model, sampling: Sampling) -> Callable[..., dict[str, Any]]:
    """Our generation loop, which computes a group's prompt once."""

    def rollouts(prompts: list[Any], trainer: Any) -> dict[str, Any]:
        rows = [answered(prompt, [{"role": "assistant", "content": ""}]) for prompt in prompts[:: sampling.samples]]
        tokens: list[Any] = list(map(model.locator.prompt, rows))
        fresh = replace(sampling, seed=splits.lot(str(trainer.state.global_step), sampling.seed))
        with progress.muted():
            families = generation.sample(model, tokens, fresh)
        return {
            "prompt_ids": [prompt.tolist() for prompt in tokens for _ in range(sampling.samples)],
            "completion_ids": [sample.tokens for family in families for sample in family],
            "logprobs": None,
        }

    return rollouts
