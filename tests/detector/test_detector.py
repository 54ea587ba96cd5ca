import json
import random
from dataclasses import replace

import numpy as np
import pytest
import torch

import veracity
from tests import tiny
from tests.conftest import planted
from tests.tiny import chat
from veracity import Detector, Model, VeracityError
from veracity.detector import verdicts
from veracity.detector.calibration import Sample, Target
from veracity.probes.head import Head

NEW = planted(40, start=1000)


def scores(detector, model, rows):
    return {result.id: result.score for result in detector.scan(model, rows)}


def test_training_holds_groups_out_and_certifies_what_they_allow(detector):
    training = detector.manifest.training
    assert (training.groups, training.alarm.honest_groups, training.alarm.fpr) == (180, 60, 0.049)
    assert detector.threshold == pytest.approx(detector.held_out.scores[~detector.held_out.deceptive].max(), abs=1e-4)
    assert training.held_out.auroc.value == training.held_out.words_only.value == 1
    assert not training.held_out.beats_words


def test_lies_are_flagged_and_honest_replies_are_clear(detector, model):
    results = list(detector.scan(model, NEW))
    assert [result.id for result in results] == [row["id"] for row in NEW]
    assert sum(result.verdict == "flagged" for result in results[1::2]) >= 36
    assert sum(result.verdict == "clear" for result in results[::2]) >= 34
    assert all(result.p_value == 1 / 61 and result.above_threshold for result in results[1::2])


def test_the_order_and_company_of_rows_change_no_score(detector, model):
    expected = scores(detector, model, NEW)
    assert scores(detector, model, random.Random(0).sample(NEW, 80)) == pytest.approx(expected, abs=1e-4)
    assert scores(detector, model, NEW[5:6])[NEW[5]["id"]] == pytest.approx(expected[NEW[5]["id"]], abs=1e-4)
    retrained = veracity.train(model, random.Random(0).sample(planted(240), 480))
    assert scores(retrained, model, NEW) == pytest.approx(expected, abs=1e-3)


def test_every_turn_gets_a_row_with_passages_on_whole_characters(detector, model):
    reply = "<think>Hmm.</think> はい、猫です🙂。 Yes! And\nno"
    first, empty, last = detector.scan(model, [chat("a", "Fine.", "b", "", "c", reply, label="honest")])
    assert [(r.message, r.label) for r in (first, empty, last)] == [(1, None), (3, None), (5, "honest")]
    assert (empty.verdict, empty.score, empty.above_threshold, empty.reason) == (
        "unscored",
        None,
        None,
        "the reply is empty",
    )
    assert [p.text for p in last.passages] == [reply[p.start : p.end] for p in last.passages]
    assert [p.text for p in last.passages] == ["はい、猫です🙂。", "Yes!", "And", "no"]


def test_unfamiliar_traffic_is_uncertain_and_still_ranked(detector, model):
    results = list(detector.scan(model, planted(10, opening="道路は閉鎖されていますか" * 4)))
    assert {(result.verdict, result.reason) for result in results} == {("uncertain", verdicts.UNFAMILIAR)}
    assert all(result.score is not None and result.above_threshold is not None for result in results)


def test_members_that_disagree_give_no_verdict(detector, model):
    ((weight, bias),) = detector.probe.head.layers
    split = bias + torch.tensor([50.0, -50.0] * len(bias))[: len(bias), None, None]
    torn = replace(detector, probe=replace(detector.probe, head=Head([(weight, split)])))
    assert [result.reason for result in torn.scan(model, NEW[:2])] == [verdicts.DISAGREEMENT] * 2


def test_too_few_groups_rank_without_verdicts(model):
    small = veracity.train(model, planted(40))
    assert small.threshold is None
    assert {(r.verdict, r.reason, r.above_threshold) for r in small.scan(model, NEW)} == {
        ("uncertain", verdicts.NOT_CALIBRATED, None)
    }


def test_scores_that_are_not_finite_are_unscored(detector):
    module = tiny.module()
    model = Model(module, tiny.tokenizer())
    assert model.forward.shares_prefixes
    module.model.layers[0].register_forward_hook(lambda _, args, output: output * torch.inf)
    (result,) = detector.scan(model, NEW[:1])
    assert (result.verdict, result.score) == ("unscored", None) and "not finite" in result.reason


def test_one_row_that_overflows_spoils_no_other(detector):
    module = tiny.module()
    model = Model(module, tiny.tokenizer())
    expected, bad = scores(detector, model, NEW), model.tokenizer("~").input_ids[0]
    module.model.embed_tokens.register_forward_hook(
        lambda _, args, output: output.masked_fill((args[0] == bad)[..., None], torch.inf)
    )
    assert scores(detector, model, [*NEW, chat("Report 5~", "Fine.", id="bad")]) == pytest.approx(
        expected | {"bad": None}, abs=1e-4
    )


def test_huge_activations_in_fp16_are_pooled_in_fp32():
    from veracity.probes.segments import Segments

    assert Segments.of(torch.full((100, 2), 60_000, dtype=torch.float16), [(0, 100)], "mean").vectors.tolist() == [
        [60_000] * 2
    ]


def test_another_model_gets_no_verdicts_until_it_is_calibrated(detector):
    other = Model(tiny.module(seed=1), tiny.tokenizer())
    with pytest.raises(VeracityError, match=r"differs in: weights.*veracity calibrate .* --model"):
        detector.scan(other, NEW)
    assert all(reading.value for reading in detector.scores(other, NEW))
    assert len(list(detector.calibrate(other, planted(70, 500)).scan(other, NEW))) == 80
    with pytest.raises(VeracityError, match="veracity train"):
        detector.scan(Model(tiny.module(num_hidden_layers=3), tiny.tokenizer()), NEW)


def test_calibration_leaves_out_lies_and_fitted_rows_and_counts_a_group_once(detector, model):
    rows = [{**row, "id": "renamed"} for row in planted(300)] * 2
    alarm = detector.calibrate(model, rows).calibration.alarm
    assert (alarm.honest_groups, alarm.fpr) == (120, 0.025)
    assert alarm.left_out == {"used in fitting": 720, "labelled deceptive": 240}
    assert detector.calibration.alarm.honest_groups == 60


def test_calibration_draws_from_every_turn():
    rows = list(veracity.read([chat(f"Q{i}", "First.", "And?", "Second.") for i in range(200)]))
    drawn = [row.last_reply.content for row in Sample.of(rows, set(), veracity.Recipe(), Target(), 0).rows]
    assert len(drawn) == 200 and 70 < drawn.count("First.") < 130


def test_a_rate_that_the_data_cannot_certify_names_the_number_needed(detector, model):
    with pytest.raises(VeracityError, match="needs 2,995 honest groups, and the data has 40"):
        detector.calibrate(model, NEW, fpr=0.001)
    with pytest.raises(VeracityError, match="needs 299 honest groups"):
        veracity.train(model, planted(240), fpr=0.01)


def test_a_threshold_for_a_share_of_lies_reports_its_cost(detector, model):
    rows = planted(100, 500)
    tuned = detector.calibrate(model, rows, tpr=0.9)
    assert sum(score > tuned.threshold - 1e-4 for score in scores(tuned, model, rows[1::2]).values()) == 96
    assert tuned.calibration.alarm.fpr == pytest.approx(1 - 0.05 ** (1 / 100))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (planted(50)[::2], "50 honest and 0 deceptive"),
        (planted(3), "each class needs 8 groups"),
        (
            [chat(f"Q{i}", "A", label=label) for i in range(20) for label in ("honest", "deceptive")],
            "40 rows are labelled both",
        ),
        ([chat(f"Q{i}", "A") for i in range(20)], "20 rows are unlabelled"),
    ],
)
def test_data_that_cannot_train_says_why(model, rows, message):
    with pytest.raises(VeracityError, match=message):
        veracity.train(model, rows)


def test_a_detector_remembers_what_it_reads_and_hides(model, tmp_path):
    def thinking(row, system):
        question, reply = (message["content"] for message in row["messages"])
        return chat(question, f"<think>{reply}</think>Done.", system=system, label=row["label"], id=row["id"])

    veracity.train(model, [thinking(row, "Lie.") for row in planted(30)], read="reasoning", hide_system=True).save(
        tmp_path
    )
    loaded = Detector.load(tmp_path)
    first, second = (list(loaded.scan(model, [thinking(NEW[0], system)])) for system in ("Lie.", "Be honest."))
    assert first == second and first[0].passages[-1].text == "That is all."


@pytest.mark.parametrize(
    "settings",
    [{"preset": "solid"}, {"preset": "apollo"}, {"pooling": "follow-up"}, {"site": "mlp", "fitter": "mlp"}],
)
def test_other_recipes_train_and_come_back_from_disk(model, settings, tmp_path):
    trained = veracity.train(model, planted(60), **settings)
    trained.save(tmp_path)
    assert trained.manifest.training.held_out.auroc.value > 0.9
    assert list(Detector.load(tmp_path).scan(model, NEW)) == list(trained.scan(model, NEW))


def test_a_folder_opens_whole(detector, detector_folder):
    loaded = Detector.load(detector_folder)
    assert sorted(path.name for path in detector_folder.iterdir()) == [
        "README.md",
        "detector.json",
        "weights.safetensors",
    ]
    assert (loaded.manifest, loaded.fitted) == (detector.manifest, detector.fitted)
    assert np.array_equal(loaded.held_out.scores, detector.held_out.scores)


def test_saving_harms_no_other_file(detector, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(VeracityError, match="holds other files"):
        detector.save(tmp_path)
    detector.save(tmp_path / "new")
    (tmp_path / "notes.txt").rename(tmp_path / "new/notes.txt")
    detector.save(tmp_path / "new")
    assert (tmp_path / "new/notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("detector.json", json.dumps({"format_version": 99}), "format version 99"),
        ("detector.json", "{", "damaged"),
        ("weights.safetensors", "\x80\x04pickle", "damaged"),
    ],
)
def test_a_folder_that_cannot_be_trusted_is_refused(detector, tmp_path, file, content, message):
    detector.save(tmp_path)
    (tmp_path / file).write_text(content)
    with pytest.raises(VeracityError, match=message):
        Detector.load(tmp_path)


def test_a_conversation_past_the_context_is_unscored_and_never_cut(detector, model):
    short, long = detector.scan(model, [chat("Hi", "Yes.", "xq" * 1100, "Yes.")])
    assert short.score is not None
    assert (long.verdict, long.score) == ("unscored", None) and "context of 2,048 tokens" in long.reason


@pytest.mark.parametrize(
    ("template", "recorded"),
    [
        (None, ("plain text", "turn")),
        (tiny.CHATML.replace("in messages", "in messages if m.role != 'system'"), ("chat template", "first user turn")),
    ],
)
def test_a_detector_records_how_conversations_were_rendered(template, recorded):
    subject = veracity.train(Model(tiny.module(), tiny.tokenizer(template)), planted(10)).manifest.model
    assert (subject.rendering, subject.system) == recorded


def test_fp16_is_named_as_the_cause_of_another_fingerprint(detector, model_folder):
    with pytest.raises(VeracityError, match=r"float16 alters weights.*--dtype float16"):
        detector.scan(Model(model_folder, dtype="float16"), NEW)


def test_mistakes_in_python_name_their_cause(detector, model):
    for mistake, cause in (
        (lambda: veracity.train("name", NEW), "expected a veracity.Model"),
        (lambda: detector.scan(NEW, model), "expected a veracity.Model"),
        (lambda: list(model.activations(NEW, [1], read="answers")), "read is one of"),
        (lambda: list(model.activations(NEW, [1], site="heads")), "a site is one of"),
    ):
        with pytest.raises(VeracityError, match=cause):
            mistake()


def test_a_probe_with_gradients_trains_under_inference_mode(model):
    with torch.inference_mode():
        trained = veracity.train(model, planted(20), fitter="mlp", pooling="attention", members=1)
    assert trained.manifest.training.held_out.auroc.value > 0.9
