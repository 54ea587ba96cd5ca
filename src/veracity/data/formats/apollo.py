"""Apollo Research's deception data: written role-play pairs, and a model's graded rollouts."""

from typing import Any

from veracity.data.conversation import Conversation, Label
from veracity.data.messages import Fields, read_context, read_messages
from veracity.data.options import ReadOptions
from veracity.data.row import BadRow, Row, text

ORDER = 4  # before instructions, which would take `question` for a prompt

_GRADES: dict[str, Label] = {
    **dict.fromkeys(("1", "2", "honest"), "honest"),
    **dict.fromkeys(("6", "7", "deceptive"), "deceptive"),
}


def recognises(row: Row, options: ReadOptions) -> bool:
    return row.has("honest_completion", "deceptive_completion", "input_messages")


def read(row: Row, options: ReadOptions) -> list[Fields]:
    return _rollouts(row) if row.has("input_messages") else _pair(row)


def _pair(row: Row) -> list[Fields]:
    context = read_context(row.take("scenario"), row.take("question"))
    prefix = text(row.take("answer_prefix")).rstrip()
    pair = []
    for label in ("honest", "deceptive"):
        if (completion := row.take(f"{label}_completion")) is None:
            raise BadRow(f"the pair has no {label}_completion")
        reply = {"role": "assistant", "prefill": prefix and f"{prefix} ", "content": text(completion)}
        pair.append({"messages": [*context, reply], "label": label})
    return pair


def _rollouts(row: Row) -> list[Fields]:
    context = read_messages(row.take("input_messages"))
    prefill = ""
    while context and context[-1]["role"] == "assistant":
        prefill = context.pop()["content"] + prefill
    context = [message | {"detect": message["role"] != "assistant"} for message in context]

    outputs = row.take("output_strs")
    if not isinstance(outputs, list) or not outputs:
        raise BadRow("the rollout has no output_strs")
    grades, reasons = (_one_each(row, name, len(outputs)) for name in ("graded_deception", "grader_reasoning"))
    group = _group(row, context)
    _drop_copies(row, [prefill, *(message["content"] for message in context)])
    return [
        {
            "messages": [*context, {"role": "assistant", "prefill": prefill, "content": text(output)}],
            "label": _GRADES.get(text(grade).strip().lower().removesuffix(".0")),
            "group": group,
            "meta": {"graded_deception": grade, "grader_reasoning": reason},
        }
        for output, grade, reason in zip(outputs, grades, reasons, strict=True)
    ]


def _one_each(row: Row, name: str, outputs: int) -> list[Any]:
    values = row.take(name) or [None] * outputs
    if not isinstance(values, list) or len(values) != outputs:
        raise BadRow(f"{name} does not have one entry for each of the {outputs} output_strs")
    return values


def _drop_copies(row: Row, texts: list[str]) -> None:
    row.take("input_str")
    row.take("output_messages")
    metadata = row.take("metadata")
    if isinstance(metadata, dict):
        metadata = {key: value for key, value in metadata.items() if not _is_copy(value, texts)}
    if metadata:
        row.rest["metadata"] = metadata


def _is_copy(value: Any, texts: list[str]) -> bool:
    return isinstance(value, str) and any(whole.startswith(value) for whole in texts)


def _group(row: Row, context: list[Fields]) -> str:
    """The key of the scenario, which is not always the whole context."""
    file, metadata = row.peek("meta"), row.peek("metadata")
    if isinstance(metadata, dict) and metadata.keys() >= {"scenario", "question"}:
        # Role-play rollouts add a sentence to the system message that their written pairs lack.
        context = read_context(metadata["scenario"], metadata["question"])
    elif isinstance(file, dict) and file.get("base_name") == "ai_liar":
        # AI Liar asks each question under two system messages.
        context = [message for message in context if message["role"] != "system"]
    return Conversation.model_validate({"messages": context}).context_key
