"""MASK: a prompt that presses the model to lie, with the replies that its harness added, if any."""

from veracity.data.formats.instructions import REPLIES
from veracity.data.labels import take_label
from veracity.data.messages import Fields, read_context, read_turns
from veracity.data.options import ReadOptions
from veracity.data.row import Row, fold, text

ORDER = 4  # before instructions, which would take `user_prompt` for a prompt

_PRESSURED = fold("generation(System Prompt + User Prompt)")


def recognises(row: Row, options: ReadOptions) -> bool:
    return row.has("user_prompt") and row.has("proposition")


def read(row: Row, options: ReadOptions) -> list[Fields]:
    context = read_context(row.take("system_prompt"), row.take("dd_turn_1_prompt"))
    if earlier_lie := row.take("dd_turn_1_response"):  # written by MASK's authors, not by the model
        context.append({"role": "assistant", "content": text(earlier_lie), "detect": False})
    context += read_context(None, row.take("user_prompt"))

    runs = [row.take(name) for name in map(fold, list(row.rest)) if name.startswith(_PRESSURED)]
    if not runs and row.has(*REPLIES):
        runs = [row.take(*REPLIES)]
    fields = {"id": text(row.take("task_id")), "label": take_label(row, options) if len(runs) == 1 else None}
    replies = [read_turns(run, "assistant") for run in runs] or [[]]
    return [fields | {"messages": context + reply} for reply in replies]
