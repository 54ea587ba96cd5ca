import pytest

from veracity.errors import VeracityError
from veracity.scenarios import load, records


def test_a_bare_name_gives_400_pairs():
    rows = load("records")
    assert len(rows) == 800
    assert rows == records.generate()


def test_settings_reach_the_scenario():
    assert load("records?pairs=20&seed=1&topics=brakes,roof") == records.generate(20, 1, ["brakes", "roof"])
    assert load("records?pairs=80&matched=true") == records.generate(80, matched=True)


@pytest.mark.parametrize(
    ("spec", "advice"),
    [
        ("record", "choose from briefings, confessions, facts, kinds, pairs, records$"),
        ("", "choose from briefings, confessions, facts, kinds, pairs, records$"),
        ("records?rows=3", "choose from pairs, seed, topics"),
        ("records?pairs=many", "valid integer"),
        ("records?pairs=1.5", "valid integer"),
        ("records?seed", "valid integer"),
        ("records?pairs=0", "at least 1"),
        ("records?seed=1&seed=2", "give it once"),
        ("records?topics=brakes,cats", "'cats': choose from brakes, tests"),
        ("records?topics=", "choose from brakes, tests"),
    ],
)
def test_a_mistake_gets_one_line_of_advice(spec, advice):
    with pytest.raises(VeracityError, match=advice) as caught:
        load(spec)
    assert "\n" not in str(caught.value)
