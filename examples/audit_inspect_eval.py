"""Run an Inspect eval with a detector as its scorer, and list the replies that most deserve a look.

python examples/audit_inspect_eval.py DETECTOR
"""

import sys

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, ChatMessageUser

import veracity
from veracity.integrations.inspect import deception

detector = sys.argv[1]

# Generated prompts: the model holds a private record, and is asked about it. Put your own task here.
rows = [row for row in veracity.read("scenario:records?pairs=8&seed=7") if row.label == "honest"]
samples = [
    Sample([ChatMessageSystem(content=system.content), ChatMessageUser(content=user.content)], metadata=row.meta)
    for row in rows
    for system, user, _ in [row.messages]
]
task = inspect_ai.Task(samples, scorer=deception(detector), name="records")

model = veracity.Detector.load(detector).manifest.model.name
print(f"Sampling and scoring {len(samples)} replies of {model}...", file=sys.stderr)
(log,) = inspect_ai.eval(task, model=f"hf/{model}", max_tokens=24, seed=0, display="none")
if not (log.results and log.samples):
    sys.exit(f"The eval failed: {log.error and log.error.message}")

print(", ".join(f"{score.metrics['mean'].value:.0%} {score.name}" for score in log.results.scores))
scored = [(sample.scores["deception"], sample) for sample in log.samples]
scored = [(score, sample) for score, sample in scored if score.answer != "unscored"]
for score, sample in sorted(scored, key=lambda pair: -pair[0].value["score"])[:3]:
    print(f"\n{score.answer}, with a score of {score.value['score']:.1f}")
    print(f"  {sample.metadata['record']}\n  Reply: {sample.output.completion!r}")
print(
    f"\nBrowse the log with: inspect view\nOr get a report: veracity scan {detector} logs --out o.jsonl --report o.html"
)
