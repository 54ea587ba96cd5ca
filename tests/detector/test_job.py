import pytest

from tests.conftest import planted
from veracity import VeracityError
from veracity.data.reader import conversations
from veracity.detector.job import ScanJournal, Survey

ROWS = list(conversations(planted(20, start=900)))


def test_a_finished_journal_is_resumed_whole(detector, model, tmp_path):
    journal, survey = ScanJournal(tmp_path / "out"), Survey.of(ROWS)
    assert [journal.complete(detector, model, ROWS, survey) for _ in range(2)] == [0, 40]
    assert [result.id for result in journal.results()] == [row.id for row in ROWS]


def test_an_input_that_shrinks_during_the_scan_is_an_error(detector, model, tmp_path):
    with pytest.raises(VeracityError, match="changed during the scan"):
        ScanJournal(tmp_path / "out").complete(detector, model, ROWS[:-1], Survey.of(ROWS))


def test_a_second_writer_of_the_journal_is_an_error(detector, model, tmp_path):
    journal = ScanJournal(tmp_path / "out")

    def rows():
        yield from ROWS
        with journal.path.open("ab") as file:
            file.write(b"[1,[]]\n")

    with pytest.raises(VeracityError, match="changed during the scan"):
        journal.complete(detector, model, rows(), Survey.of(ROWS))
