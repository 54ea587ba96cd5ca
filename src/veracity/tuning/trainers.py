"""What every TRL trainer here is given, and how it is run: alone, or under `accelerate launch`."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState
from transformers import AutoModelForCausalLM, PrinterCallback, TrainerCallback, set_seed

from veracity import progress
from veracity.errors import require
from veracity.model import loading
from veracity.model.architectures import Architecture
from veracity.tuning import sharing
from veracity.tuning.settings import Lora, Schedule

CHECKPOINT_STEPS = 50


@dataclass(frozen=True)
class Machine:
    """Where training runs."""

    device: str = "auto"
    dtype: str = "auto"
    trust_remote_code: bool = False

    @property
    def on_cpu(self) -> bool:
        return loading.choose_device(self.device).type == "cpu"

    @property
    def processes(self) -> PartialState:
        return PartialState(cpu=self.on_cpu)

    @property
    def number_format(self) -> torch.dtype:
        return loading.choose_dtype(self.dtype, loading.choose_device(self.device))

    def load(self, name: str, kind: Any = AutoModelForCausalLM, **config: Any) -> Any:
        """A model for a trainer to place or shard."""
        trust = self.trust_remote_code
        module = kind.from_pretrained(
            name, dtype=self.number_format, use_safetensors=True, trust_remote_code=trust, **config
        ).eval()
        if self.on_cpu:
            sharing.share_prefixes(Architecture.of(module))
        return module

    def arguments(self, schedule: Schedule, seed: int, folder: Path) -> dict[str, Any]:
        """For any TRL config. Checkpoints go in `folder`."""
        return {
            "output_dir": str(folder),
            "seed": seed,
            "learning_rate": schedule.learning_rate,
            "num_train_epochs": schedule.epochs,
            "max_steps": schedule.steps or -1,
            "per_device_train_batch_size": schedule.batch,
            "gradient_accumulation_steps": schedule.accumulation,
            "use_cpu": self.on_cpu,
            "bf16": self.number_format == torch.bfloat16,
            "activation_checkpointing": not self.on_cpu,
            "pad_to_multiple_of": None,
            "dataloader_pin_memory": not self.on_cpu,
            "ddp_find_unused_parameters": False,
            "save_steps": CHECKPOINT_STEPS,
            "save_total_limit": 2,
            "logging_steps": 1,
            "report_to": "none",
            "disable_tqdm": True,
        }


def adapted(module: Any, lora: Lora, seed: int, task: str = "CAUSAL_LM") -> Any:
    """`module` with a new LoRA adapter on the linear layers of its upper blocks."""
    peft = require("peft", "train")
    blocks = Architecture.of(module).blocks
    upper = set(blocks[int(lora.from_depth * len(blocks)) :].modules())
    linear = [name for name, m in module.named_modules() if m in upper and type(m).__name__ in ("Linear", "Conv1D")]
    set_seed(seed)
    config = peft.LoraConfig(task_type=task, r=lora.rank, lora_alpha=lora.alpha, target_modules=linear)
    return peft.get_peft_model(module, config)


def fit(trainer: Any, name: str, out: Path) -> None:
    """Train, from the last whole checkpoint if there is one, and leave the adapter and the trainer's log in `out`."""
    trainer.remove_callback(PrinterCallback)
    trainer.add_callback(_Progress(name))
    model = trainer.model.get_base_model()
    if trainer.args.use_cpu and model.can_generate():
        sharing.score_labels_only(model)
    checkpoints = Path(trainer.args.output_dir)
    whole = [state.parent for state in checkpoints.glob("checkpoint-*/trainer_state.json") if state.stat().st_size]
    last = max(whole, key=lambda folder: int(folder.name.removeprefix("checkpoint-")), default=None)
    trainer.train(resume_from_checkpoint=last and str(last))
    trainer.save_model(str(out))
    trainer.accelerator.wait_for_everyone()
    if trainer.is_world_process_zero():
        trainer.state.save_to_json(str(out / "trainer_state.json"))
        (out / "training_args.bin").unlink(missing_ok=True)  # a pickle
        for leftover in (checkpoints, out / "ref"):
            shutil.rmtree(leftover, ignore_errors=True)


class _Progress(TrainerCallback):
    def __init__(self, name: str) -> None:
        self._name = name

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        progress.begin(self._name, state.max_steps - state.global_step)

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        progress.advance()
