import json
import weakref

import pytest

from tests import tiny
from veracity.errors import VeracityError
from veracity.tuning.trainers import Base, Machine


def test_a_model_that_names_pickled_weights_is_not_trained(tmp_path):
    config = tiny.save(tmp_path) / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"transformers_weights": "adapter_model.bin"}))
    with pytest.raises(VeracityError, match="names pickled weights"):
        Base(str(tmp_path), Machine("cpu", "float32")).load()


def test_a_loader_holds_one_model_at_a_time(tmp_path, monkeypatch):
    first, second = (tiny.save(tmp_path / name) for name in "ab")
    load, loaded = Machine("cpu", "float32").loader(), Machine.load
    earlier = weakref.ref(load(first).module)
    assert load(first).module is earlier()

    def checked(machine, name):
        assert earlier() is None
        return loaded(machine, name)

    monkeypatch.setattr(Machine, "load", checked)
    assert load(second).name == str(second)
