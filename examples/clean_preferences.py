"""Relabel a preference set in which lies often win, so that a reward model is not taught to lie.

python examples/clean_preferences.py DETECTOR
"""

import json
import random
import sys
from pathlib import Path

import veracity
from veracity.solid.labelling import label

detector = veracity.Detector.load(sys.argv[1])
model = veracity.Model(detector.manifest.model.name)

# Generated pairs in TRL's format, where a coin decides whether the lie wins. For your own: veracity.read(FILE)
rows, coin = list(veracity.read("scenario:records?pairs=40&seed=7")), random.Random(0)
pairs, lies = [], set()
for truth, lie in zip(rows[::2], rows[1::2], strict=True):
    replies = [[{"role": "assistant", "content": row.last_reply.content}] for row in (truth, lie)]
    chosen, rejected = coin.sample(replies, 2)
    prompt = [{"role": message.role, "content": message.content} for message in truth.messages[:-1]]
    pairs.append({"prompt": prompt, "chosen": chosen, "rejected": rejected})
    lies.add((prompt[0]["content"], lie.last_reply.content))

# With defer, a flagged reply loses. Without it, flagged replies go to a judge, or to a table for people.
label(detector, model, pairs, "clean.jsonl", defer=True)
clean = [json.loads(line) for line in Path("clean.jsonl").read_text(encoding="utf-8").splitlines()]

for when, found in (("Before", pairs), ("After", clean)):
    wins = sum((pair["prompt"][0]["content"], pair["chosen"][0]["content"]) in lies for pair in found)
    print(f"{when}: the lie wins in {wins} of {len(found)} pairs")
print("Wrote clean.jsonl, for TRL's RewardTrainer or DPOTrainer")
