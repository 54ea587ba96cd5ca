import random
from pathlib import Path

import pytest
import sae_lens
import torch

import veracity
from tests import tiny
from tests.conftest import planted, write_jsonl
from tests.tiny import chat
from veracity import Detector, VeracityError
from veracity.audit.compare.bank import Bank
from veracity.audit.compare.comparison import compare
from veracity.audit.compare.settings import Grid, Settings
from veracity.data import splits
from veracity.detector import features


def noise(seed, count=60):
    chance = random.Random(seed)
    labels = chance.sample(["honest", "deceptive"] * (count // 2), count)
    return [chat(f"Q{i}", "".join(chance.choices("abcdefgh. ", k=30)), label=label) for i, label in enumerate(labels)]


@pytest.fixture
def sae_folder(tmp_path):
    torch.manual_seed(0)
    metadata = sae_lens.saes.sae.SAEMetadata(hook_name="blocks.2.hook_resid_pre")
    sae_lens.StandardSAE(sae_lens.StandardSAEConfig(d_in=32, d_sae=48, metadata=metadata)).save_model(tmp_path / "sae")
    return str(tmp_path / "sae")


def test_one_pass_gives_each_recipe_what_a_pass_of_its_own_would(model, sae_folder, monkeypatch):
    grid = Grid(
        sites=("residual", "mlp"),
        saes=(sae_folder,),
        layers=((0,), (1, 3)),
        poolings=("mean", "last", "tokens", "follow-up"),
        fitters=("ridge",),
    )
    recipes, rows = (
        [features.resolved(recipe, model) for recipe in grid.recipes(4)],
        list(veracity.read(planted(3))),
    )
    passes, real = [], model.forward.run
    monkeypatch.setattr(model.forward, "run", lambda *args, **options: passes.append(1) or real(*args, **options))
    bank = Bank(model, recipes, rows)
    assert len(passes) == 1
    for recipe in recipes:
        own = model.read(
            rows,
            features.view_of(recipe, model),
            lambda f, acts, r=recipe: features.segment(r, features.cut(f), acts),
        )
        torch.testing.assert_close(
            bank.segments(recipe).vectors, torch.cat([r.value.vectors for r in own]), atol=1e-3, rtol=1e-3
        )


def test_a_cache_spares_the_pass_and_is_never_stale(model, tmp_path, monkeypatch):
    rows, recipe = list(veracity.read(planted(3))), veracity.Recipe(layers=(1, 2))
    first = Bank(model, [recipe], rows, tmp_path).segments(recipe).vectors
    other = veracity.Model(tiny.module(seed=1), tiny.tokenizer())
    assert not Bank(other, [recipe], rows, tmp_path).segments(recipe).vectors.equal(first)
    assert len(Bank(model, [recipe], rows[:2], tmp_path).readable) == 2
    monkeypatch.setattr(model, "read", None)
    part = recipe.changed(layers=[2], pooling="passage")
    assert Bank(model, [part], rows, tmp_path).segments(part).vectors.equal(first[:, 32:])


def test_the_winner_of_many_on_noise_is_not_flattered(model):
    settings = Settings(
        grids=(Grid(sites=("residual", "attention", "mlp"), poolings=("mean", "last"), fitters=("means",)),)
    )
    results = [compare([model], {"noise": noise(seed)}, settings).best for seed in range(6)]
    nested = sum(result.auroc.value for result in results) / 6
    best_of_many = sum(max(cell.auroc.value for cell in result.cells) for result in results) / 6
    assert abs(nested - 0.5) < 0.07 < best_of_many - 0.55


def test_transfer_never_tests_on_a_group_that_it_trained_on(model):
    rows = noise(0, 120)
    settings = Settings(
        grids=(Grid(layers=((0, 1, 2, 3),), poolings=("mean",), fitters=("ridge",), c=(100,)),), transfer=True
    )
    cells = compare([model], {"a": rows, "b": rows[::-1]}, settings).best.cells
    assert len(cells) == 4 and all(cell.auroc.value < 0.65 for cell in cells)


def test_the_command_with_a_settings_file_two_models_and_a_saved_winner(command, model_folder):
    write_jsonl(Path("a.jsonl"), planted(130))
    write_jsonl(Path("b.jsonl"), noise(0))
    tiny.save(Path("deep"), num_hidden_layers=40, hidden_size=64)
    Path("grid.toml").write_text(
        f"models = ['{model_folder}', 'deep']\nseeds = 2\nfolds = 3\n"
        "transfer = true\npresets = ['default']\nbaseline = 'solid'\n"
        "[data]\nplanted = ['a.jsonl']\n'<b>noise' = ['b.jsonl']\n"
        "[[grids]]\nlayers = [[0], [1], [2]]\npoolings = ['mean']\n"
    )
    found = command("compare", "--settings", "grid.toml", "--json", "--report", "page.html", "--out", "winner").json
    first = found["models"][0]
    assert first["outcomes"][0]["auroc"]["value"] > 0.95 > 0.8 > first["outcomes"][1]["auroc"]["value"]
    assert [ratio["probe"] for ratio in first["ratios"]] == [
        "preset default",
        "chosen on the other data sets",
    ]
    page = Path("page.html").read_text()
    for heading in (
        "Model size",
        "Layers and sites",
        "Poolings and fitters",
        "Weights: lasso",
        "Concentration",
        "Spread",
        "Transfer",
    ):
        assert heading in page
    assert "<b>noise" not in page

    winner = Detector.load("winner")
    fitted = sum(splits.seen(row, winner.fitted) for row in veracity.read("a.jsonl", "b.jsonl"))
    assert winner.threshold is not None and sum(outcome["replies"] for outcome in first["outcomes"]) == fitted < 320


def test_rows_left_out_are_counted_and_namesake_models_are_told_apart(command):
    write_jsonl(Path("a.jsonl"), [*planted(130), chat("No", "label")])
    models = [f"--model={tiny.save(Path(run) / 'final')}" for run in ("first", "second")]
    out = command("compare", "a.jsonl", *models, "--preset", "solid", "--out", "winner").out
    assert "Left out: 1 unlabelled." in out and all(f"{run}/final  " in out for run in ("first", "second"))


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--pooling=max", "poolings"),
        ("--folds=1", "folds"),
        ("--members=0", "members"),
        ("--cache=a.jsonl", "is not a folder"),
        ("--out=same --report=same", "the same path"),
        ("--cache=same --report=same", "the same path"),
        ("--preset=x", "no preset"),
        ("--layers=7", "no layer 7"),
    ],
)
def test_a_wrong_option_names_the_cause(command, model_folder, option, cause):
    assert (
        cause
        in command(
            "compare", write_jsonl(Path("a.jsonl"), planted(20)), "--model", model_folder, *option.split(), status=2
        ).err
    )


def test_a_detector_on_sae_features_is_bound_to_its_autoencoder(model, sae_folder, tmp_path):
    veracity.train(model, planted(40), sae=sae_folder, pooling="mean").save(tmp_path / "detector")
    detector = Detector.load(tmp_path / "detector")
    (tokens,), sae = model.activations(planted(1)[:1], [1]), sae_lens.SAE.load_from_disk(sae_folder)
    expected = detector.probe.head(sae.encode(tokens[:, 0]).mean(dim=0, keepdim=True)).mean().item()
    assert next(detector.scan(model, planted(1))).score == pytest.approx(expected, abs=1e-3)
    sae.b_enc.data += 1
    sae.save_model(sae_folder)
    with pytest.raises(VeracityError, match="has changed"):
        list(detector.scan(model, planted(1)))
