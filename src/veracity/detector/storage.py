"""A detector's folder: `detector.json`, `weights.safetensors` and a card. Never a pickle."""

import json
import os
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.numpy import load as load_arrays
from safetensors.numpy import save as dump_arrays

from veracity.detector.calibration import Calibration
from veracity.detector.description import card
from veracity.detector.detector import Detector
from veracity.detector.hub import CARD, MANIFEST, WEIGHTS, find
from veracity.detector.manifest import Manifest, damaged, read_folder
from veracity.detector.performance import Labelled
from veracity.errors import VeracityError
from veracity.output import atomic, check_output
from veracity.probes.familiarity import Familiarity
from veracity.probes.probe import Probe
from veracity.probes.words import WordsBaseline


def check_folder(folder: Path, inputs: Any = ()) -> None:
    check_output(folder, inputs, folder=True)
    if folder.exists() and any(folder.iterdir()) and not (folder / MANIFEST).exists():
        raise VeracityError(f"{folder} holds other files and no detector: choose a new or empty folder")


def save(detector: Detector, folder: Path) -> None:
    check_folder(folder)
    with atomic(folder) as draft:
        draft.mkdir()
        for name, content in files(detector).items():
            (draft / name).write_bytes(content)


def files(detector: Detector, place: str = "THIS_FOLDER") -> dict[str, bytes]:
    weights = _weights(detector)
    manifest = detector.manifest.model_dump(mode="json") | {"weights_sha256": sha256(weights).hexdigest()}
    return {
        MANIFEST: (json.dumps(manifest, indent=2, ensure_ascii=False) + "\n").encode(),
        WEIGHTS: weights,
        CARD: card(detector.manifest, place).encode(),
    }


def load(name: str | os.PathLike[str]) -> Detector:
    folder = find(os.fspath(name))
    manifest, weights = read_folder(folder)
    try:
        return _restore(manifest, load_arrays(weights), folder)
    except (KeyError, TypeError, SafetensorError) as error:
        raise damaged(folder, error) from error


def digest(detector: Detector) -> str:
    return sha256(detector.manifest.model_dump_json().encode() + _weights(detector)).hexdigest()


def _weights(detector: Detector) -> bytes:
    sections: dict[str, Mapping[str, Any]] = {
        "probe": detector.probe.tensors,
        "words": vars(detector.words),
        "calibration": {"honest": detector.calibration.honest, "keys": _pack(detector.calibration.replies)},
        "familiarity": {
            name: getattr(detector.calibration.familiarity, name) for name in ("contexts", "scale", "limit")
        },
        "held_out": vars(detector.held_out),
        "fitted": {"keys": _pack(detector.fitted)},
    }
    arrays = {f"{section}.{name}": value for section, values in sections.items() for name, value in values.items()}
    return dump_arrays({name: np.asarray(value, order="C") for name, value in arrays.items()})


def _pack(keys: frozenset[str]) -> np.ndarray:
    return np.array(sorted(int(key, 16) for key in keys), dtype=np.uint64)


def _unpack(numbers: np.ndarray) -> frozenset[str]:
    return frozenset(f"{number:016x}" for number in numbers.tolist())


def _restore(manifest: Manifest, arrays: Mapping[str, Any], folder: Path) -> Detector:
    def section(name: str, convert: Any = np.asarray) -> dict[str, Any]:
        return {key.partition(".")[2]: convert(value) for key, value in arrays.items() if key.startswith(f"{name}.")}

    familiarity = Familiarity(**section("familiarity", torch.tensor))
    return Detector(
        manifest,
        Probe.restore(manifest.recipe.pooling, section("probe", torch.tensor)),
        WordsBaseline(**section("words")),
        Calibration(
            manifest.calibration, arrays["calibration.honest"], familiarity, _unpack(arrays["calibration.keys"])
        ),
        Labelled(**section("held_out")),
        _unpack(arrays["fitted.keys"]),
        folder,
    )
