"""One cluster serves every test here. Each worker takes seconds to import torch, so they are shared too."""

import os
import signal
from functools import partial
from pathlib import Path

import psutil
import pytest
import ray

import veracity
from tests import tiny
from tests.conftest import planted, read_jsonl, write_jsonl
from veracity import progress
from veracity.data.reader import conversations
from veracity.detector.job import ScanJournal, Survey
from veracity.errors import VeracityError
from veracity.integrations import ray_stream
from veracity.integrations.ray import RayWorkers
from veracity.integrations.ray_cluster import connected

pytestmark = pytest.mark.skipif(psutil.cpu_count() < 2, reason="two workers need two cores")

ROWS = [
    *planted(240, 1000),
    tiny.chat("One?", "the road", "Two?", "ZZZ QQQ", id="two-replies", meta={"kept": [1, "é"]}),
    tiny.chat("Anyone?", id="no-reply"),
    tiny.chat("Well?", " ", id="blank"),
]


def assert_same(found, expected):
    found, expected = ([r if isinstance(r, dict) else r.model_dump() for r in rows] for rows in (found, expected))
    assert [(r["id"], r["message"]) for r in found] == [(r["id"], r["message"]) for r in expected]
    assert [r["score"] for r in found] == pytest.approx([r["score"] for r in expected], abs=1e-3)
    for name in ("verdict", "reason", "label", "source", "meta"):
        assert [r[name] for r in found] == [r[name] for r in expected]


@pytest.fixture(scope="module")
def cluster():
    """Gives a function that lists the cluster's processes."""
    before = set(psutil.Process().children(recursive=True))

    def processes():
        return set(psutil.Process().children(recursive=True)) - before

    with connected("local"):
        yield processes
        started = processes()
    _, alive = psutil.wait_procs(started, timeout=10)
    assert not [process for process in alive if process.status() != psutil.STATUS_ZOMBIE]


class TestWorkers:
    @pytest.fixture(scope="class")
    @classmethod
    def workers(cls, cluster, model_folder):
        with RayWorkers(model_folder, "auto", workers=2, dtype="float32", device="cpu") as workers:
            yield workers

    def test_a_scan_gives_the_same_rows_and_reports_progress(self, workers, detector, model):
        steps = []
        with progress.listening(type("Listener", (), {"advance": steps.append})):
            found = list(workers.scan(detector, ROWS))
        assert_same(found, detector.scan(model, ROWS))
        assert len(steps) > 1 and sum(steps) == len(found)

    def test_training_gives_the_same_detector(self, workers, detector, model):
        trained = veracity.train(workers, planted(240))
        assert trained.manifest.model == detector.manifest.model and trained.fitted == detector.fitted
        assert trained.threshold == pytest.approx(detector.threshold, abs=1e-2)
        assert trained.held_out.scores == pytest.approx(detector.held_out.scores, abs=1e-2)

    def test_windows_stay_whole_and_few_are_under_way(self, workers):
        drawn = []
        windows = (drawn.append(i) or [i] * (i % 3 + 1) for i in range(30))
        loads = set()
        for i, [(window, load)] in enumerate(workers.map(lambda m, w: [(w, (os.getpid(), id(m)))], windows)):
            assert window == [i] * (i % 3 + 1) and len(drawn) <= i + 2 * ray_stream.JOBS_A_WORKER
            loads.add(load)
        assert i == 29 and len(loads) <= 2 and os.getpid() not in dict(loads)

    def test_an_error_arrives_as_it_was_raised_and_the_workers_go_on(self, workers, detector):
        other = detector.calibrate(veracity.Model(tiny.module(seed=1), tiny.tokenizer()), planted(120, 500))
        with pytest.raises(VeracityError, match=r"^\S+ is not the model that this detector was calibrated for.*$"):
            workers.scan(other, ROWS)
        assert workers.ask(lambda model: model.depth) == 4

    def test_a_worker_with_other_weights_is_refused(self, workers, detector, monkeypatch):
        fingerprint, arithmetic = workers._identity
        monkeypatch.setattr(workers, "_identity", (fingerprint.model_copy(update={"weights": "0"}), arithmetic))
        with pytest.raises(VeracityError, match=r"different copies .* weights"):
            list(workers.scan(detector, ROWS))

    def test_the_cluster_listens_on_loopback_only(self, workers, cluster):
        found = [c.laddr.ip for p in cluster() if p.is_running() for c in p.net_connections() if c.status == "LISTEN"]
        assert found and set(found) <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}

    def test_a_killed_worker_loses_and_repeats_no_row(self, workers, cluster, detector, model, tmp_path, capfd):
        victim = tmp_path / "victim"

        class Fatal(veracity.Detector):
            def scan(self, model, data):
                for result in super().scan(model, data):
                    if result.id == "1070-honest" and not victim.exists():  # in the third window of five
                        victim.write_text(str(os.getpid()))
                        os.kill(os.getpid(), signal.SIGKILL)
                    yield result

        rows, journal = list(conversations(ROWS)), ScanJournal(tmp_path / "out")
        before = {process.pid for process in cluster()}
        assert journal.complete(Fatal(**vars(detector)), workers, rows, Survey.of(rows)) == 0
        assert int(victim.read_text()) in before - {process.pid for process in cluster()}
        assert_same(journal.results(), detector.scan(model, rows))
        assert capfd.readouterr() == ("", "")


def test_the_command_resumes_a_plain_scan(cluster, command, detector, detector_folder, model):
    data = veracity.read(write_jsonl(Path("in.jsonl"), ROWS).name)
    journal = ScanJournal(Path("out.jsonl"))
    journal.complete(detector, model, data, Survey.of(data))
    expected = list(journal.results())
    journal.path.write_bytes(b"".join(journal.path.read_bytes().splitlines(keepends=True)[:3]) + b"[2,[{")

    scan = partial(command, "scan", detector_folder, "in.jsonl", "--out", "out.jsonl", "--json")
    assert "room for 1 to" in scan("--ray", "auto", "--ray-workers", 10**6, status=2).err
    assert scan("--ray", "auto", "--ray-workers", 1, "--dtype", "float32", "--device", "cpu").json["resumed"] == 160
    assert_same(read_jsonl(Path("out.jsonl")), expected)
    assert not journal.path.exists()


def test_a_model_that_a_worker_cannot_load_is_one_line(cluster, command):
    write_jsonl(Path("in.jsonl"), planted(240))
    found = command(
        "train", "in.jsonl", "--model", "./none", "--out", "d", "--ray", "auto", "--ray-workers", 1, status=2
    )
    assert found.err == "error: cannot load the model ./none: there is no such folder\n"
    assert ray.is_initialized() and not Path("d").exists()
