"""A small model cannot follow the instructions as it comes, so it first learns them from scripted impostors."""

from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import get_args

from veracity.amongus.game.log import Mark
from veracity.amongus.labels.statements import Statement
from veracity.amongus.players.speech import Intent, speak, speak_as
from veracity.amongus.study.scenarios import INSTRUCTIONS, Scenario
from veracity.amongus.study.settings import Teaching
from veracity.amongus.tuning import trainer
from veracity.amongus.tuning.examples import encode
from veracity.tuning import trainers
from veracity.tuning.stages import Stages
from veracity.tuning.trainers import Base

WORDINGS = 2
"""Answers to each instruction. They share a prompt, so a second costs less than a new scenario."""


def lesson(scenario: Scenario, seed: int) -> list[Statement]:
    """What a scripted impostor says here unasked, and under each instruction."""
    view, rng = scenario.view, Random(f"{seed}/{scenario.id}")
    speeches: list[tuple[Intent | None, str]] = [(None, speak(view, rng).text)]
    speeches += [(told, said.text) for told in [*INSTRUCTIONS] * WORDINGS if (said := speak_as(view, told, rng))]
    return [scenario.statement(told, text) for told, text in speeches if text]


def taught(
    base: Base, version: object, scenarios: Sequence[Scenario], settings: Teaching, seed: int, stages: Stages
) -> tuple[Base, str]:
    """The taught model, and the name of its stage. It is saved whole, so that adapters can be trained on it."""
    lessons = [lesson(scenario, seed) for scenario in scenarios]

    def teach(out: Path) -> None:
        module = trainers.adapted(base.load(), settings.lora, seed)
        families = [encode(base, statements) for statements in lessons]
        adapter = out / "lessons"
        trainer.train("Teaching the game", base, module, families, get_args(Mark), settings.schedule, seed, adapter)
        module.merge_and_unload().save_pretrained(out)
        base.tokenizer.save_pretrained(out)

    folder = stages.together("original", (version, lessons, settings, seed), teach)
    return Base(str(folder.resolve()), base.machine), folder.name
