import torch

from tests import tiny
from veracity.model.model import Model
from veracity.tuning.settings import Lora
from veracity.tuning.stages import claimed
from veracity.tuning.trainers import Base, Machine, adapted


def test_an_adapter_on_another_stage_loads_after_the_run_has_moved(tmp_path):
    machine, tokens = Machine("cpu", "float32"), torch.arange(3, 12)[None]
    with claimed(tmp_path / "run", machine.processes) as stages:
        taught = stages.alone("original", 0, tiny.save)
        module = adapted(Base(str(taught), machine).load(), Lora(), 0)
        for name, weights in module.named_parameters():
            if "lora_B" in name:
                torch.nn.init.normal_(weights, std=0.1)
        adapter = stages.alone("adapter", 0, module.save_pretrained)
        relative, expected = stages.relative(adapter), Model(adapter, dtype="float32").module(tokens).logits

    moved = (tmp_path / "run").rename(tmp_path / "moved")
    with claimed(moved, machine.processes):
        torch.testing.assert_close(machine.load(moved / relative).module(tokens).logits, expected, atol=1e-4, rtol=0)
