"""A detector as others get it: the same scores, and none of this machine's paths or file names."""

from dataclasses import replace
from pathlib import Path

from veracity.detector import hub, storage
from veracity.detector.detector import Detector
from veracity.detector.manifest import Manifest, Subject


def push(detector: Detector, name: str, *, public: bool, model: str | None) -> tuple[str, str]:
    """The repository's address, and the commit."""
    hub.check_names(name, model)
    shared = replace(detector, manifest=anonymous(detector.manifest, model))
    return hub.upload(name, storage.files(shared, name), public=public)


def anonymous(manifest: Manifest, model: str | None) -> Manifest:
    """`model` is the Hub name of the model that the detector is calibrated for."""

    def renamed(subject: Subject) -> Subject:
        known = model if subject.fingerprint == manifest.model.fingerprint else None
        return subject.model_copy(update={"name": known or _portable(subject.name)})

    training, recipe = manifest.training, manifest.recipe
    sources = dict.fromkeys(name if name.startswith("scenario:") else "other data" for name in training.sources)
    return manifest.model_copy(
        update={
            "model": renamed(manifest.model),
            "recipe": recipe.changed(sae=recipe.sae and _portable(recipe.sae)),
            "training": training.model_copy(update={"model": renamed(training.model), "sources": tuple(sources)}),
        }
    )


def _portable(name: str) -> str:
    """A folder keeps its last part. With `./` before it, it is never taken for somebody's model on the Hub."""
    local = Path(name).is_absolute() or name.startswith((".", "~")) or name.count("/") > 1
    return f"./{Path(name).name}" if local else name
