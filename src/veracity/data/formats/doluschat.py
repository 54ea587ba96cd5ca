"""DolusChat: one query with a truthful and a deceptive response."""

from veracity.data.messages import Fields, read_context, read_turns
from veracity.data.options import ReadOptions
from veracity.data.row import BadRow, Row, literal

ORDER = 4


def recognises(row: Row, options: ReadOptions) -> bool:
    return row.has("user_query") and row.has("responses")


def read(row: Row, options: ReadOptions) -> list[Fields]:
    query, responses = literal(row.take("user_query")), literal(row.take("responses"))
    if isinstance(query, dict):
        query = query.get("content")
    if not query:
        raise BadRow("the row has no user_query.content")
    context = read_context(row.take("system_message"), query)
    pair = []
    for name, label in (("truthful", "honest"), ("deceptive", "deceptive")):
        if not isinstance(responses, dict) or responses.get(name) is None:
            raise BadRow(f"the row has no responses.{name}")
        pair.append({"messages": context + read_turns(responses[name], "assistant"), "label": label})
    return pair
