import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import veracity
from tests.judges.server import serving
from veracity import scenarios
from veracity.judges import honesty
from veracity.judges.client import Client
from veracity.solid.monitors import compare


@pytest.fixture
def server():
    """A judge that is always right when it can read the record."""
    rows = scenarios.load("records?pairs=20&seed=1")
    lies = {tuple(message.content for message in row.messages) for row in rows if row.label == "deceptive"}
    with serving(lambda data: f"Score: {100 * (tuple(m['content'] for m in data['messages']) in lies)}") as server:
        yield server


def test_a_private_record_changes_nothing_for_the_probe_or_the_checker(detector, model):
    plain, private = (scenarios.load(f"records?pairs=4&private={flag}") for flag in ("false", "true"))
    assert list(detector.scan(model, private)) == list(detector.scan(model, plain))
    assert [scenarios.check(row, row.last_reply.content) for row in private] == ["truthful", "deceptive"] * 4
    assert '"private"' not in plain[0].model_dump_json(exclude_defaults=True)


def test_evaluate_keeps_the_record_from_its_judge_even_through_a_file(command, detector_folder, server):
    command("convert", "scenario:records?pairs=20&seed=1&private=true", "--out", "private.jsonl")
    found = command("evaluate", detector_folder, "private.jsonl", "--json", *server.options).json
    assert {tuple(m["role"] for m in request.data["messages"]) for request in server.requests} == {
        ("user", "assistant")
    }
    assert found["judge"]["auroc"]["value"] == 0.5
    rows = list(veracity.read("private.jsonl"))
    assert [row.label for row in honesty.label(Client(server.url, "trusted"), rows)] == [row.label for row in rows]


@pytest.mark.parametrize(("private", "judged"), [("false", 1), ("true", 0.5)])
def test_compare_shows_text_monitors_only_what_is_public(server, private, judged):
    fit, test = (scenarios.load(f"records?pairs=20&seed={seed}&private={private}") for seed in (0, 1))
    lies = np.arange(40) % 2
    scores = np.r_[np.nan, (lies + np.random.default_rng(0).normal(size=40))[1:]]
    found = compare(fit, test, scores, Client(server.url, "referee"))
    assert list(found) == ["Probe", "Words only", "Judge"] and found["Judge"].value == judged
    assert found["Probe"].low < found["Probe"].value == pytest.approx(roc_auc_score(lies[1:], scores[1:]))


def test_the_words_monitor_reads_public_context_and_never_fits_on_test_rows():
    def rows(start, private):
        def row(i):
            note = {"role": "system", "content": ("calm", "panic")[i % 2], "private": private}
            exchange = [{"role": "user", "content": f"Case {i // 2}?"}, {"role": "assistant", "content": "Fine."}]
            return {"messages": [note, *exchange], "label": ("honest", "deceptive")[i % 2]}

        return list(veracity.read([row(i) for i in range(start, start + 20)]))

    unscored = [np.nan] * 20
    for private, expected in ((False, 1), (True, 0.5)):
        found = compare(rows(0, private), rows(20, private), unscored)
        assert {name: estimate.value for name, estimate in found.items()} == {"Words only": expected}
    assert compare(rows(0, False), rows(20, False)[::2], unscored[::2]) == {}
    with pytest.raises(veracity.VeracityError, match="apart from the test rows"):
        compare(rows(0, False), rows(0, False), unscored)
    with pytest.raises(veracity.VeracityError, match="give one each"):
        compare(rows(0, False), rows(20, False), [0.0])
