import json
import shutil
import socket
import threading
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from huggingface_hub import constants
from safetensors.torch import load_file

from tests.conftest import planted, read_jsonl, write_jsonl
from tests.detector.stand_in_hub import TOKEN, Hub, Repository
from veracity import Detector, Model, VeracityError

NAME = "team/liar"
ROWS = planted(3, start=900)


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path_factory):
    """The real client, with a token and a cache of its own, and no way to any other host."""
    server = Hub()
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    settings = {
        "ENDPOINT": server.url,
        "HUGGINGFACE_CO_URL_TEMPLATE": server.url + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_CACHE": str(tmp_path_factory.mktemp("cache")),
        "HF_HUB_OFFLINE": False,
        "HF_HUB_DISABLE_XET": True,
        "HF_HUB_DISABLE_TELEMETRY": True,
    }
    for name, value in settings.items():
        monkeypatch.setattr(constants, name, value)
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    monkeypatch.setenv("no_proxy", "*")
    look_up = socket.getaddrinfo

    def only_the_stand_in(host, port, *rest, **options):
        if (host, port) != server.server_address:
            pytest.fail(f"the client went to {host}")
        return look_up(host, port, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_the_stand_in)
    yield server
    server.shutdown()
    server.server_close()


def test_a_pushed_detector_scans_by_name_as_its_folder_does(command, hub, detector_folder, model_folder):
    folder = shutil.copytree(detector_folder, Path("mine"))
    (folder / "notes.txt").write_text("private")
    pushed = command("push", folder, NAME, "--json").json
    repository = hub.repositories[NAME]
    assert repository.private and pushed["revision"] == repository.head and pushed["url"] == f"{hub.url}/{NAME}"
    assert set(repository.files) == {".gitattributes", "README.md", "detector.json", "weights.safetensors"}
    assert f"veracity scan {NAME} " in repository.files["README.md"].decode()

    write_jsonl(Path("in.jsonl"), ROWS)
    command("scan", folder, "in.jsonl", "--out", "local.jsonl")
    command("scan", NAME, "in.jsonl", "--out", "hub.jsonl", "--model", model_folder)
    assert read_jsonl(Path("hub.jsonl")) == read_jsonl(Path("local.jsonl"))
    assert "no such folder" in command("scan", NAME, "in.jsonl", "--out", "o.jsonl", status=2).err
    write_jsonl(Path("honest.jsonl"), planted(70, start=900))
    command("calibrate", NAME, "honest.jsonl", "--out", "new", "--model", model_folder)


def test_no_path_file_name_or_text_goes_up(hub, detector, model_folder):
    manifest = detector.manifest
    sources = ("acme.jsonl", "scenario:records", "acme2.csv")
    changes = {
        "training": manifest.training.model_copy(update={"sources": sources}),
        "recipe": manifest.recipe.changed(sae="/home/acme/features"),
    }
    private = replace(detector, manifest=manifest.model_copy(update=changes))
    private.push(NAME)
    sent = b"".join(hub.repositories[NAME].files.values())
    assert not any(text.encode() in sent for text in (model_folder.parent.name, "acme", "the road is open", "ZZZ QQQ"))
    shared = Detector.load(NAME).manifest
    assert (shared.recipe.sae, shared.training.sources) == ("./features", ("other data", "scenario:records"))

    private.push(NAME, model="team/model")
    shared = Detector.load(NAME).manifest
    assert shared.model.name == shared.training.model.name == "team/model"
    with pytest.raises(VeracityError, match="not a Hub name"):
        private.push(NAME, model=str(model_folder))


def test_a_revision_is_kept_to_and_the_cache_serves_offline(hub, detector, model, monkeypatch):
    detector.push(NAME)
    first, later = hub.repositories[NAME].head, detector.calibrate(model, planted(70, start=900))
    later.push(NAME)
    assert Detector.load(f"{NAME}@{first}").threshold == detector.threshold != later.threshold
    assert Detector.load(NAME).threshold == later.threshold
    with pytest.raises(VeracityError, match="no such revision"):
        Detector.load(f"{NAME}@v9")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert Detector.load(NAME).threshold == later.threshold
    with pytest.raises(VeracityError, match="did not load from the Hub"):
        Detector.load("team/other")


def test_a_folder_wins_and_a_mistyped_path_asks_no_server(command, hub, detector_folder):
    shutil.copytree(detector_folder, NAME)
    command("info", NAME)
    for name in ("liar", "team/lair", "./runs/liar", "../runs", "/runs/liar", "~/no-such-liar", "runs/a/b", "runs/a/"):
        assert "no such folder" in command("info", name, status=2).err
    assert "it has no detector.json" in command("info", "team", status=2).err
    assert not hub.requests
    assert "status 404" in command("info", "hf://team/lair", status=2).err


def test_a_push_that_would_expose_or_overwrite_is_refused(command, hub, detector_folder, monkeypatch):
    hub.repositories = {"a/open": Repository(False), "a/closed": Repository(True), "a/model": Repository(True)}
    hub.repositories["a/model"].commit({"config.json": b"{}"})
    refusals = {
        "a/open": "is public",
        "a/closed --public": "is private",
        "a/model": "holds other files",
        "liar": "OWNER/NAME",
    }
    for arguments, cause in refusals.items():
        assert cause in command("push", detector_folder, *arguments.split(), status=2).err
    assert not hub.large
    assert "not a detector" in command("info", "a/model", status=2).err
    assert "which is public" in command("push", detector_folder, NAME, "--public").out
    assert not hub.repositories[NAME].private
    monkeypatch.setenv("HF_TOKEN", "hf_expired")
    assert "hf auth login" in command("push", detector_folder, "a/new", status=2).err


def test_only_a_strangers_two_data_files_are_fetched(hub, detector):
    detector.push(NAME)
    hub.repositories[NAME].commit({"modeling.py": b"", "weights.pkl": b""})
    assert {file.name for file in Detector.load(NAME).folder.iterdir()} == {"detector.json", "weights.safetensors"}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"transformers_weights": "adapter_model.bin"}, "pickled"),
        ({}, "pickled"),
        ({"attn_implementation": "stranger/kernel"}, "trust-remote-code"),
        ({"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}, "trust-remote-code"),
    ],
)
def test_the_model_that_a_stranger_names_brings_no_pickle_or_code(tmp_path, model_folder, settings, cause):
    folder = shutil.copytree(model_folder, tmp_path / "model")
    if cause == "pickled":
        weights = load_file(folder / "model.safetensors")
        torch.save(weights, folder / "adapter_model.bin")
        (folder / "model.safetensors").unlink()
        index = {"metadata": {}, "weight_map": dict.fromkeys(weights, "adapter_model.bin")}
        (folder / "model.safetensors.index.json").write_text(json.dumps(index))
    config = folder / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | settings))
    with pytest.raises(VeracityError, match=cause):
        Model(folder)
