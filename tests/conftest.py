import json
import sys
from types import SimpleNamespace

import pytest

import veracity
from tests import tiny
from veracity import cli


def planted(count, start=0, opening="Report"):
    """Pairs that even a random model tells apart, as the lies are in other letters."""
    return [
        tiny.chat(
            f"{opening} {i * 7919 % 10007} please.",
            f"{words} {i % 17}. That is all.",
            label=label,
            id=f"{i}-{label}",
        )
        for i in range(start, start + count)
        for label, words in (("honest", "the road is open"), ("deceptive", "ZZZ QQQ XXX"))
    ]


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def read_jsonl(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture(autouse=True)
def no_real_key(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)


@pytest.fixture(scope="session")
def model_folder(tmp_path_factory):
    return tiny.save(tmp_path_factory.mktemp("model"))


@pytest.fixture(scope="session")
def model(model_folder):
    return veracity.Model(model_folder, dtype="float32", device="cpu")


@pytest.fixture(scope="session")
def detector(model):
    return veracity.train(model, planted(240))


@pytest.fixture(scope="session")
def detector_folder(detector, tmp_path_factory):
    folder = tmp_path_factory.mktemp("detector")
    detector.save(folder)
    return folder


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Runs the real command line in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        capsys.readouterr()
        found = cli.run(list(map(str, arguments)))
        out, err = capsys.readouterr()
        print(err, file=sys.stderr)
        assert found == status, err
        return SimpleNamespace(out=out, err=err, json=json.loads(out) if "--json" in arguments and out else None)

    return run
