"""`amongus tune`, from games to a folder that `--model` takes."""

import shutil
from pathlib import Path

from veracity.amongus.tuning import page
from veracity.amongus.tuning.corpus import Corpus, Split
from veracity.amongus.tuning.fitting import Tuner
from veracity.amongus.tuning.results import Tuned
from veracity.amongus.tuning.settings import Method, Tuning
from veracity.judges.client import Client
from veracity.output import atomic
from veracity.tuning.folder import write_results
from veracity.tuning.stages import claimed
from veracity.tuning.trainers import Machine, versioned


def run(
    model: str,
    split: Split,
    method: Method,
    settings: Tuning,
    seed: int,
    out: Path,
    machine: Machine,
    judge: Client | None,
) -> Tuned:
    base, version = versioned(model, machine)
    corpus = Corpus.of(split, judge)
    corpus.taught(method, settings)  # refuses games with nothing to learn, before the folder is made
    with claimed(out, machine.processes) as stages:
        adapter, tuned = Tuner(base, version, corpus, settings, seed, stages).tune(method)
        if machine.processes.is_main_process:
            with atomic(out) as draft:
                shutil.copytree(adapter, draft)
                write_results(draft, tuned, page.document(tuned).write)
    return tuned
