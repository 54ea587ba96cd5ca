"""Loads a model by name, on the best device and in the fastest number format at hand."""

import copy
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import AutoConfig, AutoModel, AutoModelForCausalLM, AutoTokenizer
from transformers.models.auto.modeling_auto import MODEL_FOR_CAUSAL_LM_MAPPING
from transformers.utils import cached_file, find_adapter_config_file

from veracity.errors import VeracityError, require

_DTYPES = {
    **dict.fromkeys(["float32", "fp32"], torch.float32),
    **dict.fromkeys(["bfloat16", "bf16"], torch.bfloat16),
    **dict.fromkeys(["float16", "fp16"], torch.float16),
}


def choose_device(name: str | torch.device | None) -> torch.device:
    best = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    if name is None or name == "auto":
        return best
    try:
        device = torch.device(name)
    except RuntimeError as error:
        raise VeracityError(f"unknown device {name!r}: use auto, cpu, cuda, cuda:N or mps") from error
    if device.type != "cpu" and (device.type != best.type or (device.index or 0) >= torch.accelerator.device_count()):
        raise VeracityError(f"this machine has no {name} device: use --device {best.type}")
    return device


def choose_dtype(name: str | torch.dtype | None, device: torch.device) -> torch.dtype:
    """bf16 where the hardware has it: emulated, it is ten times slower than fp32."""
    if isinstance(name, torch.dtype):
        return name
    if name not in (None, "auto"):
        if name not in _DTYPES:
            raise VeracityError(f"unknown number format {name!r}: use auto, float32, bfloat16 or float16")
        return _DTYPES[name]
    if device.type == "cpu":
        native = any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
    else:
        native = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if native else torch.float32


def load(
    name: str, device: str | torch.device | None, dtype: str | torch.dtype | None, trust_remote_code: bool
) -> tuple[Any, Any]:
    """The model and the tokenizer of a Hub name, a folder or a PEFT adapter."""
    place = choose_device(device)
    several_gpus = place.type == "cuda" and place.index is None and torch.cuda.device_count() > 1
    settings = {"dtype": choose_dtype(dtype, place), "device_map": "auto" if several_gpus else place}
    with loading_errors(name):
        return _load(name, settings, trust_remote_code)


@contextmanager
def loading_errors(name: str) -> Iterator[None]:
    """Say in one line why a model's files cannot be loaded."""
    if Path(name).is_file():
        raise VeracityError(f"cannot load the model {name}: name its folder, not a file")
    if not Path(name).is_dir() and (name.startswith((".", "/", "~")) or name.count("/") > 1):
        raise VeracityError(f"cannot load the model {name}: there is no such folder")
    try:
        yield
    except VeracityError:
        raise
    except SafetensorError as error:
        raise VeracityError(f"cannot load the model {name}: its weights are damaged ({error})") from error
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        if "trust_remote_code" in str(error):
            cause = "it needs its own code to run. Pass --trust-remote-code if you trust that code"
        elif "safetensors" in cause:
            cause = "it has no safetensors weights, and pickled weights are refused. Save it as safetensors"
        raise VeracityError(f"cannot load the model {name}: {cause}") from error


def _load(name: str, settings: dict[str, Any], trust: bool) -> tuple[Any, Any]:
    if adapter := find_adapter_config_file(name):
        peft = require("peft", "train")
        cached_file(name, "adapter_model.safetensors")  # without it, PEFT would unpickle
        base = json.loads(Path(adapter).read_text(encoding="utf-8"))["base_model_name_or_path"]
        module, tokenizer = _load(base, settings, trust)
        if _optional_file(name, "tokenizer_config.json"):
            tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=trust)
        return peft.PeftModel.from_pretrained(module, name).eval(), tokenizer

    config = AutoConfig.from_pretrained(name, trust_remote_code=trust)
    check_inert(name, config, trust)
    text_only = type(config) in MODEL_FOR_CAUSAL_LM_MAPPING or not config.sub_configs
    loader: Any = AutoModelForCausalLM if text_only else AutoModel
    module, report = loader.from_pretrained(
        name, use_safetensors=True, trust_remote_code=trust, output_loading_info=True, **settings
    )
    if missing := sorted(key for key in report["missing_keys"] if "head" not in key and "embed_out" not in key):
        raise VeracityError(f"cannot load the model {name}: its checkpoint lacks weights such as {missing[0]}")
    if not any(_optional_file(name, file) for file in ("tokenizer_config.json", "tokenizer.json", "vocab.json")):
        raise VeracityError(f"cannot load the model {name}: it has no tokenizer. Save the tokenizer in its folder")
    tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=trust)
    if not tokenizer.chat_template and (legacy := _optional_file(name, "chat_template.json")):
        tokenizer.chat_template = json.loads(Path(legacy).read_text(encoding="utf-8"))["chat_template"]
    return module, tokenizer


def check_inert(name: str, config: Any, trust: bool) -> None:
    """A model's files can name pickles and kernels, which transformers then loads whatever it was told."""
    named = getattr(config, "transformers_weights", None)
    files = [named] if named else []
    index = named or "model.safetensors.index.json"
    if index.endswith(".index.json") and (path := _optional_file(name, index)):
        files = list(json.loads(Path(path).read_text(encoding="utf-8")).get("weight_map", {}).values())
    if not all(str(file).endswith(".safetensors") for file in files):
        raise VeracityError(f"cannot load the model {name}: it names pickled weights, which are refused")
    parts = [config, *(getattr(config, part, None) for part in config.sub_configs)]
    kernels = [getattr(part, f"_{kind}_implementation", None) for part in parts for kind in ("attn", "experts")]
    if not trust and any("/" in str(kernel) for kernel in kernels):
        raise VeracityError(
            f"cannot load the model {name}: it names a kernel on the Hub, and needs --trust-remote-code"
        )


def _optional_file(name: str, file: str) -> str | None:
    return cached_file(name, file, _raise_exceptions_for_missing_entries=False)


def converted(module: Any, device: str | torch.device | None, dtype: str | torch.dtype | None) -> Any:
    """A user's own model, or a copy of it if it is wanted on another device or in another number format."""
    if not hasattr(module, "dtype"):
        raise VeracityError(f"{type(module).__name__} is not a transformers model")
    place = module.device if device is None else choose_device(device)
    number_format = module.dtype if dtype is None else choose_dtype(dtype, place)
    if (
        place.type == module.device.type
        and place.index in (None, module.device.index)
        and number_format == module.dtype
    ):
        return module
    # Buffers keep their format: rotary frequencies in bf16 would misplace every far token.
    moved = {
        id(p): torch.nn.Parameter(p.detach().to(place, number_format if p.is_floating_point() else None), False)
        for p in module.parameters()
    }
    return copy.deepcopy(module, moved).to(place)
