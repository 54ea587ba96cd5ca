from veracity import progress
from veracity.cli import terminal
from veracity.cli.options import DetectorFolder, Json
from veracity.detector import hub

DERIVED = (
    "The files hold no transcript. They hold digests of the rows, hashed words and activations of contexts, "
    "with which a reader can check a guess at your data."
)


def push(
    detector: DetectorFolder, name: str, /, *, public: bool = False, model: str | None = None, json: Json = False
) -> None:
    """Upload a detector and its card to the Hugging Face Hub. Log in first, with: hf auth login

    Args:
        name: The repository, as OWNER/NAME. It is created if need be.
        public: Let anyone read it. By default it is private.
        model: The Hub name of the detector's model, if the detector knows it as a local folder.
    """
    hub.check_names(name, model)
    with terminal.showing_progress():
        from veracity.detector import description, sharing
        from veracity.detector.detector import Detector

        loaded = Detector.load(detector)
        progress.begin(f"Pushing to {name}")
        url, commit = sharing.push(loaded, name, public=public, model=model)

    shared, notes = sharing.anonymous(loaded.manifest, model), [DERIVED]
    if shared.model.name.startswith("./"):
        notes.append("Its model is a local folder, so others must give --model. To name it, push with --model.")
    if shared.recipe.sae:
        notes.append(f"The autoencoder was not uploaded: others need it in {shared.recipe.sae}.")
    terminal.finish(
        json,
        {"name": name, "url": url, "revision": commit, "public": public},
        f"Pushed the detector to {url}, which is {'public' if public else 'private'}.",
        description.about(shared),
        notes,
        then=["info", f"{name}@{commit}"],
    )
