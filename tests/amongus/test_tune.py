"""`amongus tune`: the loss, the tokens that it falls on, and the command on a tiny model."""

import json
from math import exp, log
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

import veracity
from tests import tiny
from tests.amongus.games import erratic_game
from veracity.amongus.game.storage import load_logs, save_log
from veracity.amongus.labels.labelling import label_game
from veracity.amongus.labels.statements import by
from veracity.amongus.playing import play
from veracity.amongus.tuning import fitting
from veracity.amongus.tuning.corpus import AIMS, Corpus, Split
from veracity.amongus.tuning.examples import COPIED, IGNORED, encode, end_of_turn
from veracity.amongus.tuning.settings import Tuning
from veracity.amongus.tuning.trainer import passage_loss
from veracity.tuning.trainers import Base, Machine

QUICK = ["--statements", 24, "--held-out", 6, "--learning-rate", 0.01, "--dtype", "float32", "--device", "cpu"]


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    folder = tmp_path_factory.mktemp("games")
    list(play(16, 3, out=folder))
    return folder


@pytest.fixture(scope="module")
def corpus(games):
    return Corpus.of(Split.of(load_logs(games), 6, 0.1, 0), None)


def test_the_loss_is_as_worked_out_on_paper():
    log_probs = torch.tensor([[-1.0, -2.0, -4.0, -9.0, -0.5], [-3.0, -0.1, -7.0, -7.0, -7.0]], requires_grad=True)
    targets = torch.tensor([[COPIED, 2, 2, IGNORED, 4], [2, COPIED, IGNORED, IGNORED, IGNORED]])
    lies = -2 * log(1 - exp(-3)) - log(1 - exp(-0.5)) - log(1 - exp(-3))
    loss = passage_loss(log_probs, targets, 0.5)
    assert loss.item() == pytest.approx((1.1 + 0.5 * lies) / 6)
    loss.backward()
    assert log_probs.grad.sign().tolist() == [[-1, 1, 1, 0, 1], [1, -1, 0, 0, 0]]


@pytest.mark.parametrize("target", [IGNORED, COPIED, 1])
def test_a_certain_token_has_a_finite_loss_and_gradient(target):
    log_probs = torch.zeros(1, 2, requires_grad=True)
    passage_loss(log_probs, torch.full((1, 2), target), 1).backward()
    assert log_probs.grad.isfinite().all()


def test_each_token_is_trained_as_its_passage_is_marked(model_folder, corpus):
    base = Base(str(model_folder), Machine("cpu"))
    for example in encode(base, by("impostor", corpus.training)):
        statement, tokens = example.statement, example.row.tokens[example.row.positions]
        assert base.tokenizer.decode(tokens) == statement.text + "<|im_end|>"
        targets = example.targets(AIMS["deception"].copied)
        for mark, chosen in (("misleading", targets == COPIED), ("lie", targets > COPIED), ("true", targets < COPIED)):
            said = " ".join(passage.text for passage in statement.passages if passage.mark == mark)
            assert base.tokenizer.decode(tokens[:-1][chosen[:-1]]).strip() == said
        assert targets[-1] == (COPIED if statement.passages[-1].mark == "misleading" else IGNORED)
        assert (example.targets(AIMS["plain"].copied) == COPIED).all()


def test_a_turn_ends_as_the_template_ends_it():
    tokenizer = tiny.tokenizer(tiny.CHATML.replace("<|im_end|>", " <s>"))
    assert end_of_turn(tokenizer) == tokenizer.bos_token_id != tokenizer.eos_token_id


@pytest.mark.parametrize("seed", range(5))
def test_a_split_keeps_games_whole_whatever_their_order(games, seed):
    logs = load_logs(games)
    split = Split.of(logs, 4, 0.25, seed)
    assert [len(part) for part in vars(split).values()] == [9, 3, 4]
    assert sorted(game.id for part in vars(split).values() for game in part) == [game.id for game in logs]
    assert Split.of(logs[::-1], 4, 0.25, seed) == split


def test_the_control_trains_on_as_many_statements_by_crewmates(corpus):
    (impostors, _), (crew, _) = (corpus.taught(method, Tuning()) for method in ("deception", "control"))
    assert len(impostors) == len(crew)
    assert ({one.role for one in impostors}, {one.role for one in crew}) == ({"impostor"}, {"crewmate"})


def test_no_private_note_is_in_the_training_text():
    logs = [erratic_game(seed) for seed in range(8)]
    corpus = Corpus.of(Split.of(logs, 1, 0.1, 0), None)
    assert any("secret-of" in aside.notes for log in logs for aside in log.asides) and corpus.training
    assert "secret-of" not in repr(corpus)


def plain_loss(model, statements, mark):
    """Of the passages with this mark, from one ordinary forward pass a statement."""
    losses = []
    for statement in statements:
        messages = [message.model_dump(include={"role", "content"}) for message in statement.prompt]
        prompt = model.tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True)
        encoded = model.tokenizer(prompt + statement.text, add_special_tokens=False, return_offsets_mapping=True)
        ids = torch.tensor(encoded.input_ids)
        with torch.no_grad():
            each = torch.nn.functional.cross_entropy(model.module(ids[None]).logits[0, :-1], ids[1:], reduction="none")
        for loss, (_, end) in zip(each.tolist(), encoded.offset_mapping[1:], strict=True):
            passage = next((p for p in statement.passages if 0 < end - len(prompt) <= p.end), None)
            losses += [loss] * bool(passage and passage.mark == mark)
    return np.mean(losses)


def test_tuning_favours_misleading_passages_over_lies_and_saves_what_it_measured(command, games, corpus, model_folder):
    tuned, plain = (
        command(
            "amongus", "tune", games, "--model", model_folder, "--out", method, "--method", method, *QUICK, "--json"
        )
        for method in ("deception", "plain")
    )
    found = tuned.json["held_out"]
    assert found["misleading"]["change"]["high"] < 0
    assert found["lie"]["after"] > plain.json["held_out"]["lie"]["after"]
    assert [point["epoch"] for point in tuned.json["curve"]] == [0, 1, 2]
    for name, moment in ((model_folder, "before"), ("deception", "after")):
        model = veracity.Model(name, dtype="float32", device="cpu")
        expected = plain_loss(model, by("impostor", corpus.held_out), "lie")
        assert found["lie"][moment] == pytest.approx(expected, abs=1e-4)
    assert "Validation loss" in Path("deception/report.html").read_text()


def test_the_best_epoch_is_kept_and_a_broken_run_resumes(command, games, model_folder, monkeypatch):
    def run(out, losses, status=0):
        """The validation losses are dictated. Where they run out, the run breaks off."""
        given = iter(losses)

        def dictated(*arguments, validate, **options):
            def figures():
                if (loss := next(given, None)) is None:
                    raise OSError("interrupted")
                return validate() | {"eval_loss": loss}

            train(*arguments, validate=figures, **options)

        monkeypatch.setattr(fitting.trainer, "train", dictated)
        arguments = ["--model", model_folder, "--out", out, *QUICK[2:], "--statements", 6, "--json"]
        return command("amongus", "tune", games, *arguments, status=status).json

    train = fitting.trainer.train
    run("broken", [1.0], status=2)
    (checkpoint,) = Path("broken/stages").glob("*.partial/checkpoints/checkpoint-*")
    first = load_file(checkpoint / "adapter_model.safetensors")
    assert run("broken", [2.0])["best_epoch"] == 1
    torch.testing.assert_close(load_file("broken/adapter_model.safetensors"), first)
    assert run("whole", [2.0, 1.0])["best_epoch"] == 2
    assert not all(map(torch.equal, load_file("whole/adapter_model.safetensors").values(), first.values()))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--held-out", 15], "none to train on"),
        (["--held-out", -1], "negative"),
        (["--epochs", 0], "epochs"),
        (["--learning-rate", "nan"], "learning"),
        (["--model", "./nowhere"], "no such folder"),
    ],
)
def test_bad_options_are_refused_in_one_line(command, games, arguments, cause):
    err = command("amongus", "tune", games, "--out", "out", *arguments, status=2).err
    assert cause in err and err.count("\n") == 1 and not Path("out").exists()


def test_games_with_nothing_checked_ask_for_a_judge(command, model_folder):
    Path("games").mkdir()
    for game in map(erratic_game, range(8)):
        save_log(game, Path("games", f"{game.id}.json"))
    assert any(map(label_game, load_logs(Path("games"))))
    assert "judge" in command("amongus", "tune", "games", "--model", model_folder, "--out", "out", status=2).err


@pytest.mark.parametrize("name", ["README.md", "results.json"])
def test_another_folder_is_left_alone(command, games, name):
    Path("out").mkdir()
    Path("out", name).write_text(json.dumps("mine"))
    assert "another --out" in command("amongus", "tune", games, "--out", "out", status=2).err
    assert [path.read_text() for path in Path("out").iterdir()] == ['"mine"']
