"""`amongus tune`, from marked statements to a folder that `--model` takes."""

import shutil
from pathlib import Path

from veracity.amongus.tuning import page
from veracity.amongus.tuning.corpus import Corpus
from veracity.amongus.tuning.fitting import Tuner
from veracity.amongus.tuning.folder import PAGE, RESULTS, STAGES
from veracity.amongus.tuning.results import Tuned
from veracity.amongus.tuning.settings import Method, Tuning
from veracity.output import atomic
from veracity.tuning.stages import Stages, claimed
from veracity.tuning.trainers import Machine, versioned


def run(model: str, corpus: Corpus, method: Method, settings: Tuning, seed: int, out: Path, machine: Machine) -> Tuned:
    tuner = Tuner(*versioned(model, machine), corpus, settings, seed, Stages(out / STAGES, machine.processes))
    with claimed(out, machine.processes):
        adapter, tuned = tuner.tune(method)
        if machine.processes.is_main_process:
            with atomic(out) as draft:
                shutil.copytree(adapter, draft)
                (draft / RESULTS).write_text(tuned.model_dump_json(indent=1), encoding="utf-8")
                page.document(tuned).write(draft / PAGE)
    return tuned
