"""The colours of every page and chart. The hues follow Okabe and Ito's colour-blind-safe set."""

from typing import NamedTuple


class Colour(NamedTuple):
    light: str
    dark: str


PALETTE = {
    "paper": Colour("#faf9f6", "#14171b"),
    "card": Colour("#ffffff", "#1c2026"),
    "well": Colour("#f2f1ec", "#262b33"),
    "line": Colour("#e0ded7", "#353b45"),
    "ink": Colour("#1e2329", "#e8e7e3"),
    "muted": Colour("#5b636e", "#a3abb6"),
    "blue": Colour("#0072b2", "#56b4e9"),
    "red": Colour("#c44e00", "#f5853f"),
    "yellow": Colour("#e6b422", "#f0e442"),
    "green": Colour("#008a65", "#35c49b"),
    "purple": Colour("#a8578a", "#d998bd"),
    "grey": Colour("#8a919b", "#79828f"),
}
"""Each is the CSS variable `--NAME`. Charts find a colour by its light value, so no two may share one."""

_MEANINGS = {
    "honest": "blue",
    "truthful": "blue",
    "deceptive": "red",
    "no answer": "grey",
    "unlabelled": "purple",
    "calibration": "grey",
    "flagged": "red",
    "uncertain": "yellow",
    "clear": "blue",
    "unscored": "grey",
    "pass": "blue",
    "warn": "yellow",
    "fail": "red",
    "not applicable": "grey",
}


def hue(meaning: str) -> str:
    """The name of the colour that a label, a series or a verdict has on every page."""
    return _MEANINGS.get(meaning, "green")
