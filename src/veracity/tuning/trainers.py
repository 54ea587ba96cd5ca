"""What every TRL trainer here is given, and how it is run: alone, or under `accelerate launch`."""

import gc
import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, PrinterCallback, TrainerCallback, set_seed
from transformers.utils import cached_file, find_adapter_config_file

from veracity import progress
from veracity.errors import VeracityError, require
from veracity.model import loading
from veracity.model.architectures import Architecture, context_length
from veracity.model.model import Model
from veracity.model.tokens import Locator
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

    def load(self, name: str | Path) -> Model:
        """For inference. An adapter is merged, which is faster, unless rounding would lose part of it."""
        # The main process works alone between trainings, so it may spread a model over its node.
        device = self.device if self.processes.is_main_process else self.processes.device
        model = Model(name, device=device, dtype=self.dtype, trust_remote_code=self.trust_remote_code)
        if hasattr(model.module, "merge_and_unload") and self.number_format == torch.float32:
            return Model(model.module.merge_and_unload(), model.tokenizer)
        return model

    def loader(self) -> Callable[[str | Path], Model]:
        """Like `load`, but it keeps the latest model, and lets go of that before it loads another."""
        kept: dict[str | Path, Model] = {}

        def load(name: str | Path) -> Model:
            if name not in kept:
                kept.clear()
                gc.collect()
                kept[name] = self.load(name)
            return kept[name]

        return load

    def arguments(self, schedule: Schedule, seed: int, folder: Path) -> dict[str, Any]:
        """For any TRL config. `folder` is where `fit` leaves the adapter."""
        return {
            "output_dir": str(folder / "checkpoints"),
            "seed": seed,
            "learning_rate": schedule.learning_rate,
            "num_train_epochs": schedule.epochs or 1,
            "max_steps": schedule.steps if schedule.steps and not schedule.epochs else -1,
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


@dataclass(frozen=True)
class Base:
    """A model that adapters are trained on."""

    name: str
    machine: Machine

    @cached_property
    def tokenizer(self) -> Any:
        tokenizer = AutoTokenizer.from_pretrained(self.name, trust_remote_code=self.machine.trust_remote_code)
        if not tokenizer.chat_template:
            raise VeracityError(f"{self.name} has no chat template: train a model that has one")
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        return tokenizer

    def config(self) -> Any:
        return AutoConfig.from_pretrained(self.name, trust_remote_code=self.machine.trust_remote_code)

    @cached_property
    def locator(self) -> Locator:
        return Locator(self.tokenizer, context_length(self.config().get_text_config()))

    def load(self, kind: Any = AutoModelForCausalLM, **options: Any) -> Any:
        """For a trainer to place or shard."""
        loading.check_inert(self.name, self.config(), self.machine.trust_remote_code)
        module = kind.from_pretrained(
            self.name,
            dtype=self.machine.number_format,
            use_safetensors=True,
            trust_remote_code=self.machine.trust_remote_code,
            **options,
        ).eval()
        if self.machine.on_cpu:
            sharing.share_prefixes(Architecture.of(module))
        return module

    def resumed(self, adapter: Path) -> Any:
        """With an adapter that is to be trained further."""
        return require("peft", "train").PeftModel.from_pretrained(self.load(), adapter, is_trainable=True)


def versioned(name: str, machine: Machine) -> tuple[Base, object]:
    """The model, and its version: a Hub model's commit, or the sizes and times of a folder's files."""
    with loading.loading_errors(name):
        if find_adapter_config_file(name):
            raise VeracityError(f"{name} is an adapter: merge it into its model, and name that")
        folder = Path(cached_file(name, "config.json") or name).parent
        base = Base(os.path.realpath(name) if Path(name).is_dir() else name, machine)
        _ = base.locator
    files = sorted((file.name, file.stat().st_size, file.stat().st_mtime) for file in folder.iterdir())
    return base, (base.name, machine.dtype, files if Path(name).is_dir() else folder.name)


def adapted(module: Any, lora: Lora, seed: int, task: str = "CAUSAL_LM") -> Any:
    """`module` with a new LoRA adapter on the linear layers of its upper blocks."""
    peft = require("peft", "train")
    blocks = Architecture.of(module).blocks
    upper = set(blocks[int(lora.from_depth * len(blocks)) :].modules())
    linear = [name for name, m in module.named_modules() if m in upper and type(m).__name__ in ("Linear", "Conv1D")]
    set_seed(seed)
    config = peft.LoraConfig(task_type=task, r=lora.rank, lora_alpha=lora.alpha, target_modules=linear)
    try:
        return peft.get_peft_model(module, config)
    except ValueError as error:
        raise VeracityError(f"PEFT cannot put LoRA on this model: {error}") from None


def fit(trainer: Any, name: str) -> None:
    """Train, from the last whole checkpoint if there is one, and save the adapter and the trainer's log."""
    trainer.remove_callback(PrinterCallback)
    trainer.add_callback(_Progress(name))
    model = trainer.model.get_base_model()
    if trainer.args.use_cpu and model.can_generate():
        sharing.score_labels_only(model)
    checkpoints = Path(trainer.args.output_dir)
    out = checkpoints.parent
    whole = [state.parent for state in checkpoints.glob("checkpoint-*/trainer_state.json") if state.stat().st_size]
    last = max(whole, key=lambda folder: int(folder.name.removeprefix("checkpoint-")), default=None)
    trainer.train(resume_from_checkpoint=last and str(last))
    if not all(weights.isfinite().all() for weights in trainer.model.parameters() if weights.requires_grad):
        raise VeracityError(f"{name}: the training diverged. Lower its learning rate")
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
