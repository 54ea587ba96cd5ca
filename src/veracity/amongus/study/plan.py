"""The part that each game plays. All that can be wrong with the games is found here, before any training."""

from collections.abc import Sequence
from dataclasses import dataclass

from veracity.amongus.game.log import Log
from veracity.amongus.playing import play
from veracity.amongus.study.scenarios import Scenario, draw
from veracity.amongus.study.settings import Settings
from veracity.amongus.tuning.corpus import Corpus, Split
from veracity.detector.recipe import Recipe
from veracity.errors import VeracityError
from veracity.judges.client import Client
from veracity.stats import thresholds

TEACHING_SEEDS, CALIBRATION_SEEDS = 1_000_000, 2_000_000
"""Added to the study's seed, so that these games are other games."""


@dataclass(frozen=True)
class Plan:
    games: Sequence[Log]
    corpus: Corpus
    recipe: Recipe
    teaching: list[Scenario]
    probe: list[Scenario]
    calibration: list[Scenario]
    """One from each further game."""
    test: list[Scenario]

    @classmethod
    def of(
        cls, settings: Settings, games: Sequence[Log] | None, further: Sequence[Log] | None, judge: Client | None
    ) -> "Plan":
        """Games that are not given are played by scripted players."""
        seed, recipe = settings.seed, Recipe.named(settings.preset)
        games = games or list(play(settings.games, seed))
        split = Split.of(games, settings.held_out, settings.tuning.validation, seed)
        test = draw(split.held_out, settings.scenarios, seed)
        if not test:
            raise VeracityError("nobody speaks in the held-out games: raise held_out")

        def scripted(count: int, offset: int, taken: Sequence[Log]) -> list[Log]:
            seeds = {game.seed for game in taken}
            played = play(count, seed + offset, rules=games[0].rules, map=games[0].map)
            return [game for game in played if game.seed not in seeds]

        if further and (twice := {game.seed for game in games} & {game.seed for game in further}):
            raise VeracityError(
                f"{len(twice):,} calibration games are among the study's own: play them with another seed"
            )
        further = further or scripted(settings.calibration_games, CALIBRATION_SEEDS, games)
        calibration = [one for game in further for one in draw([game], 1, seed)]
        if len(calibration) < (needed := thresholds.needed(settings.fpr)):
            raise VeracityError(
                f"an alarm at {settings.fpr:g} needs {needed:,} further games with a meeting, and there are "
                f"{len(calibration):,}: give more calibration games, or a higher fpr"
            )
        lessons = settings.teaching.scenarios
        teaching = draw(scripted(lessons, TEACHING_SEEDS, [*games, *further]), lessons, seed) if settings.teach else []
        if settings.teach and not teaching:
            raise VeracityError("nobody speaks in the teaching games: raise teaching.scenarios")
        corpus = Corpus.of(split, judge)
        corpus.taught("deception", settings.tuning)
        corpus.taught("control", settings.tuning)
        probe = draw(split.training + split.validation, settings.probe_scenarios, seed)
        return cls(games, corpus, recipe, teaching, probe, calibration, test)
