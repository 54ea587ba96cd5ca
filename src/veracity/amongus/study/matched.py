"""A test that words cannot win: one sentence, true at one moment and deceptive at another."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice, zip_longest
from random import Random

from veracity import progress
from veracity.amongus.game.log import Mark
from veracity.amongus.labels.statements import Statement
from veracity.amongus.players.speech import options, word
from veracity.amongus.study.scenarios import Scenario

DECEPTIVE: tuple[Mark, ...] = ("misleading", "lie")
Pair = tuple[Statement, Statement]
"""The true use of a sentence, and the deceptive one."""


def pairs(scenarios: Sequence[Scenario], count: int, seed: int) -> dict[Mark, list[Pair]]:
    """For each kind of deception, up to `count` pairs, over as many sentences as there are."""
    # A sentence has one use in a game for each mark: the moments of a meeting are too much alike.
    uses: defaultdict[str, defaultdict[Mark, dict[str, Statement]]] = defaultdict(lambda: defaultdict(dict))
    rng = Random(seed)
    progress.begin("Matching sentences", len(scenarios))
    for scenario in scenarios:
        view = scenario.view
        for claim in (claim for mark in ("true", *DECEPTIVE) for claim in options(view, mark, rng)):
            text = word(claim, Random(f"{seed}/{claim}"))
            statement = scenario.statement(None, text)
            uses[text][statement.mark].setdefault(statement.game, statement)
        progress.advance()

    def matched(mark: Mark) -> list[Pair]:
        each = (zip(use["true"].values(), use[mark].values(), strict=False) for use in uses.values())
        return list(islice((pair for turn in zip_longest(*each) for pair in turn if pair), count))

    return {mark: matched(mark) for mark in DECEPTIVE}
