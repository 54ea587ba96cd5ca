from types import SimpleNamespace

from veracity import progress
from veracity.cli import terminal


def test_a_log_gives_no_time_left_from_the_first_step_alone(monkeypatch, capsys):
    clock = SimpleNamespace(monotonic=lambda: now)
    monkeypatch.setattr(terminal, "time", clock)
    now = 0
    with terminal.showing_progress():
        progress.begin("Reading", 30)
        now = 5
        progress.advance(1)
        now = 40
        progress.advance(9)
    assert capsys.readouterr().err.splitlines() == ["Reading: 1 of 30", "Reading: 10 of 30, about 80 s left"]
