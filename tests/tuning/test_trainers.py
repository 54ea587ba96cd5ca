import json

import pytest

from tests import tiny
from veracity.errors import VeracityError
from veracity.tuning.trainers import Base, Machine


def test_a_model_that_names_pickled_weights_is_not_trained(tmp_path):
    config = tiny.save(tmp_path) / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"transformers_weights": "adapter_model.bin"}))
    with pytest.raises(VeracityError, match="names pickled weights"):
        Base(str(tmp_path), Machine("cpu", "float32")).load()
