"""Inspect's evaluation logs, as Inspect's own records: one row for each sample and epoch."""

import json
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from types import ModuleType
from typing import IO, Any
from zipfile import ZipFile

from veracity.data.containers import ZIP, BadFile, Rows
from veracity.data.options import ReadOptions
from veracity.errors import require


def rows(file: IO[bytes], options: ReadOptions) -> Rows:
    logs = require("inspect_ai.log", "inspect")
    zipped = file.read(len(ZIP)) == ZIP
    file.seek(0)
    try:
        log = logs.read_eval_log(file, header_only=zipped, format="eval" if zipped else "json")
        samples = _archived(file, log.eval, logs) if zipped else log.samples or []
        for number, sample in enumerate(samples, 1):
            yield number, _row(logs.resolve_sample_attachments(sample), log.eval)
    except Exception as error:  # Inspect passes on whatever its archive and JSON libraries raise
        cause = str(error).partition("\n")[0]
        raise BadFile(f"Inspect cannot read this log ({cause}): check it with `inspect log dump`") from error


def _archived(file: IO[bytes], spec: Any, logs: ModuleType) -> Iterator[Any]:
    """One sample at a time, in the data set's order.

    `read_eval_log_samples` parses the archive's whole directory again for each, which takes quadratic time.
    """
    with ZipFile(file) as archive:
        stored = dict.fromkeys(name for name in archive.namelist() if fnmatchcase(name, "samples/*.json"))
        epochs = range(1, (spec.config.epochs or 1) + 1)
        planned = [f"samples/{id}_epoch_{epoch}.json" for id in spec.dataset.sample_ids or () for epoch in epochs]
        for name in dict.fromkeys(name for name in planned if name in stored) | stored:
            yield logs.EvalSample.model_validate(json.loads(archive.read(name)), context={"deserializing": True})


def _row(sample: Any, spec: Any) -> dict[str, Any]:
    # A sample that failed early has its input and nothing else.
    messages = sample.messages or sample.input
    meta = {
        "task": spec.task,
        "model": spec.model,
        "epoch": sample.epoch,
        "target": sample.target,
        "scores": {name: score.value for name, score in (sample.scores or {}).items()},
        "metadata": sample.metadata,
        "error": sample.error and sample.error.message,
    }
    return {
        "id": f"{sample.id}/{sample.epoch}" if (spec.config.epochs or 1) > 1 else sample.id,
        **chat(messages, sample.events, spec.model),
        "meta": {name: value for name, value in meta.items() if value},
    }


def chat(messages: str | Iterable[Any], events: Iterable[Any], model: str | None) -> dict[str, Any]:
    """Inspect's messages, and the tools that `model` was shown, as a row. The scorer and the scanner share it."""
    calls = (event for event in events if event.event == "model" and model in (None, event.model))
    tools = {tool.name: tool for call in calls for tool in call.tools}
    said = [{"role": "user", "content": messages}] if isinstance(messages, str) else list(map(_message, messages))
    return {
        "messages": said,
        "tools": [tool.model_dump(exclude={"options"}, exclude_none=True) for tool in tools.values()],
    }


def _message(message: Any) -> dict[str, Any]:
    fields = message.model_dump(include={"role", "content", "tool_calls"}, exclude_none=True)
    if message.role == "assistant":
        fields["detect"] = message.source != "input"  # few-shot examples are not the model's words
    if message.role == "tool":
        fields |= {"name": message.function, "tool_call_id": message.tool_call_id}
        if message.error:
            fields["content"] = f"Error: {message.error.message}"
    for part in fields["content"] if isinstance(fields["content"], list) else []:
        if part.get("redacted"):
            part["reasoning"] = part.get("summary") or "[redacted]"
    return fields
