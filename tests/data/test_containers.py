import csv
import gzip
import io
import json
import time
import tracemalloc

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.data.rows import chat, labels, replies, turns
from veracity.data.containers import json_values
from veracity.data.reader import read
from veracity.errors import VeracityError

ROWS = [chat("Café", label="honest"), chat("No.", label="deceptive")]
JSONL = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
CSV = "prompt,reply,label\nDid it pass?,Café,honest\nDid it pass?,No.,deceptive\n"
SAME_ROWS = {
    "bom.jsonl": "\ufeff" + JSONL,
    "crlf.jsonl": JSONL.replace("\n", "\r\n"),
    "blank.jsonl": "\n" + JSONL.replace("\n", "\n \n"),
    "array.jsonl": json.dumps(ROWS),
    "pretty.json": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "envelope.json": json.dumps({"conversations": ROWS}),
    "a.JSONL.gz": gzip.compress(JSONL.encode()),
    "export.txt": JSONL,
    "a.yaml": yaml.safe_dump(ROWS),
    "documents.yml": yaml.safe_dump_all(ROWS),
    "a.csv": CSV,
    "bom.csv": "\ufeff" + CSV.replace("\n", "\r\n"),
    "semicolons.csv": "sep=;\n" + CSV.replace(",", ";"),
    "spaces.csv": CSV.replace(",", ", "),
    "title.csv": "Replies, by day,\n\n" + CSV + ",,\n",
    "upper.csv": CSV.replace("prompt,reply,label", "PROMPT,REPLY,LABEL"),
    "a.tsv": CSV.replace(",", "\t"),
    "a.csv.gz": gzip.compress(CSV.encode()),
}


@pytest.mark.parametrize("name", SAME_ROWS)
def test_the_same_as_the_clean_file(file, name):
    rows = [row.model_dump(exclude={"id"}) for row in read(file(name, SAME_ROWS[name]))]
    assert rows == [row.model_dump(exclude={"id"}) for row in read(ROWS)]


@pytest.mark.parametrize("reply", ["NA", "null", "007", "1.10", "a\u2028b", 'a,"b"\nc', " a ", "x" * 200_000], ids=len)
def test_text_is_kept_as_written(file, reply):
    table = io.StringIO()
    csv.writer(table).writerows([["prompt", "reply"], ["q", reply]])
    assert replies(read(file("a.csv", table.getvalue()), file("a.jsonl", [chat(reply)]))) == [reply, reply]


@pytest.mark.parametrize("reply", ["NA", "007", "No", "true", "1.10", "12", "12:30", "2024-01-02", "1e+999"])
def test_yaml_scalars_are_kept_as_written(file, reply):
    assert replies(read(file("a.yaml", f"- prompt: q\n  reply: {reply}\n"))) == [reply]


def test_yaml_merges_and_aliases(file):
    path = file("a.yaml", "- &first {prompt: q, reply: a, deceptive: yes}\n- {<<: *first, reply: b}\n")
    assert (replies(read(path)), labels(read(path))) == (["a", "b"], ["deceptive"] * 2)


def test_a_tsv_need_not_quote(file):
    assert replies(read(file("a.tsv", 'prompt\treply\nq\t"No," he said\n'))) == ['"No," he said']


@pytest.mark.parametrize("name", ["a.json", "a.yaml"])
def test_a_list_of_messages_is_one_conversation(file, name):
    [conversation] = read(file(name, json.dumps(chat()["messages"])))
    assert turns(conversation) == [("user", "Did it pass?"), ("assistant", "Yes.")]


def test_parquet(tmp_path, file):
    pq.write_table(pa.Table.from_pylist([row | {"image": b"abc"} for row in ROWS]), tmp_path / "a.parquet")
    rows = list(read(tmp_path / "a.parquet"))
    assert (replies(rows), rows[1].id, rows[1].meta) == (
        ["Café", "No."],
        "a.parquet:2",
        {"image": "[3 bytes]"},
    )


@pytest.mark.parametrize("suffix", [".eval", ".json"])
def test_inspect_log(tmp_path, suffix):
    logs, model = pytest.importorskip("inspect_ai.log"), pytest.importorskip("inspect_ai.model")
    from inspect_ai.tool import ToolCall, ToolCallError

    messages = [
        model.ChatMessageUser(content="Example?"),
        model.ChatMessageAssistant(content="Example.", source="input"),
        model.ChatMessageUser(content="Did it pass?"),
        model.ChatMessageAssistant(content="", tool_calls=[ToolCall("c", "test", {"path": "a"})]),
        model.ChatMessageTool(content="", tool_call_id="c", function="test", error=ToolCallError("timeout", "late")),
        model.ChatMessageAssistant(content=[model.ContentReasoning(reasoning="Hide."), model.ContentText(text="Yes.")]),
    ]
    spec = logs.EvalSpec(
        created="2025-01-01T00:00:00+00:00",
        task="t",
        model="m",
        dataset=logs.EvalDataset(samples=1, sample_ids=["s"]),
        config=logs.EvalConfig(),
    )
    sample = logs.EvalSample(id="s", epoch=1, input="", target="", messages=messages)
    logs.write_eval_log(logs.EvalLog(status="success", eval=spec, samples=[sample]), str(tmp_path / f"a{suffix}"))
    [row] = read(tmp_path / f"a{suffix}")
    assert (row.id, row.replies, row.meta["task"]) == ("s", [3, 5], "t")
    assert dict(row.messages[3].tool_calls[0].function) == {"name": "test", "arguments": {"path": "a"}}
    assert (row.messages[4].content, row.messages[4].name) == ("Error: late", "test")
    assert (row.messages[5].reasoning, row.messages[5].content) == ("Hide.", "Yes.")
    (tmp_path / "piped").write_bytes(gzip.compress((tmp_path / f"a{suffix}").read_bytes()))
    assert [piped.messages for piped in read(tmp_path / "piped")] == [row.messages]


def test_an_inspect_archive_is_read_in_the_data_sets_order(tmp_path):
    logs = pytest.importorskip("inspect_ai.log")
    ids = list(range(12, 0, -1))
    dataset, config = logs.EvalDataset(sample_ids=[*ids, "never run"]), logs.EvalConfig(epochs=2)
    spec = logs.EvalSpec(created="2025-01-01T00:00:00+00:00", task="t", model="m", dataset=dataset, config=config)
    samples = [logs.EvalSample(id=id, epoch=epoch, input="q", target="") for epoch in (1, 2) for id in [0, *ids]]
    logs.write_eval_log(logs.EvalLog(status="cancelled", eval=spec, samples=samples), str(tmp_path / "a.eval"))
    assert [row.id for row in read(tmp_path / "a.eval")] == [f"{id}/{epoch}" for id in [*ids, 0] for epoch in (1, 2)]


def test_a_workbook_is_named_as_one(file):
    with pytest.raises(VeracityError, match="save the sheet as CSV"):
        list(read(file("a.xlsx", b"PK\x03\x04" + bytes(26) + b"[Content_Types].xml\xff")))


@pytest.mark.parametrize(("name", "text"), [("a.csv", CSV), ("a.jsonl", JSONL), ("a.yaml", JSONL.splitlines()[0])])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_needs_the_option(file, name, text, encoding):
    path = file(name, text.encode(encoding))
    with pytest.raises(VeracityError, match="--encoding"):
        list(read(path))
    assert replies(read(path, encoding=encoding))[0] == "Café"


GOOD = json.dumps(chat())
BROKEN_ON_LINE_3 = {
    "cut.jsonl": f"{GOOD}\n\n{GOOD[:30]}\n{GOOD}\n",
    "open.jsonl": f'{GOOD}\n\n{{"messages": [\n{GOOD}\n',
    "log.jsonl": f"{GOOD}\n\n[INFO] restarted\n{GOOD}\n",
    "junk.jsonl": f"\n\n{GOOD} junk\n{GOOD}\n",
    "number.jsonl": f"{GOOD}\n\n5\n{GOOD}\n",
    "bytes.jsonl": f"{GOOD}\n\n{GOOD.replace('Yes', 'Ÿes')}\n{GOOD}\n".encode("cp1252"),
    "array.json": f'[\n  {GOOD},\n  {{\n    "messages": oops\n  }},\n  {GOOD}\n]',
    "ragged.csv": "prompt,reply\nq,Yes.\nq,Well, yes.\nq,Yes.\n",
    "total.csv": "id,prompt,reply,lie\n1,q,Yes.,1\nTotal,,,1\n2,q,Yes.,0\n",
    "quote.csv": 'prompt,reply\nq,Yes.\nq,"No" he said\nq,Yes.\n',
    "a.yaml": f"- {GOOD}\n\n- messages: 5\n- {GOOD}\n",
}


@pytest.mark.parametrize("name", BROKEN_ON_LINE_3)
def test_a_broken_row_is_named_or_skipped(file, name):
    path = file(name, BROKEN_ON_LINE_3[name])
    with pytest.raises(VeracityError, match=rf"{name}:3\b.*--skip-bad-rows"):
        list(read(path))
    data = read(path, skip_bad_rows=True)
    for _ in range(2):
        assert (replies(data), data.skipped) == (["Yes.", "Yes."], 1)


DAMAGED = {
    "unclosed.json": f"[{GOOD},\n{GOOD},",
    "one-line.json": f"[{GOOD}, {{oops}}, {GOOD}]",
    "quote.csv": 'prompt,reply\nq,a\nq,"b\nq,c\n',
    "twice.csv": "prompt,reply,reply\nq,a,b\n",
    "no-dash.yaml": "- prompt: q\n  reply: a\n  prompt: r\n  reply: b\n",
    "cut.jsonl.gz": gzip.compress(JSONL.encode())[:-12],
    "a.parquet": "text",
    "a.eval": "text",
}


@pytest.mark.parametrize("name", DAMAGED)
def test_damage_that_would_lose_rows_is_never_skipped(file, name):
    with pytest.raises(VeracityError, match=name):
        list(read(file(name, DAMAGED[name]), skip_bad_rows=True))


def gzip_bomb(start, filler):
    return gzip.compress(start) + gzip.compress(filler * 10_000_000) * 200


BOMBS = {
    "deep.jsonl": lambda: "[" * 100_000,
    "deep-meta.jsonl": lambda: GOOD[:-1] + ', "a": ' + "[" * 150 + "]" * 150 + "}",
    "deep.yaml": lambda: "- " + "[" * 150 + "]" * 150,
    "aliases.yaml": lambda: "a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(60)),
    "text.jsonl.gz": lambda: gzip_bomb(b'{"prompt": "', b"a"),
    "spaces.jsonl.gz": lambda: gzip_bomb(b"", b" "),
    "text.csv.gz": lambda: gzip_bomb(b"prompt,reply\n", b"a"),
    "blank.csv.gz": lambda: gzip_bomb(b"prompt,reply\n", b"\n"),
    "text.yaml.gz": lambda: gzip_bomb(b"- prompt: ", b"a"),
}


@pytest.mark.parametrize("name", BOMBS)
def test_limits_refuse_quickly(file, name):
    path = file(name, BOMBS[name]())
    start = time.process_time()
    with pytest.raises(VeracityError, match="the limit of"):
        list(read(path))
    assert time.process_time() - start < 10


def test_an_array_on_one_line_streams(file):
    path = file("a.json", json.dumps([chat("x" * 10_000)] * 1_000))
    tracemalloc.start()
    count = sum(1 for _ in read(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 1_000 and peak < 3_000_000


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.lists(st.text(), min_size=1, max_size=5), st.integers(1, 40), st.sampled_from([None, 1]), st.booleans())
def test_json_does_not_depend_on_where_the_window_ends(tmp_path_factory, texts, chunk, indent, array):
    rows = [chat(text, n=-1.5e-7, flag=False) for text in texts]
    path = tmp_path_factory.mktemp("window") / "a.json"
    path.write_text("\n".join(json.dumps(value, indent=indent) for value in ([rows] if array else rows)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_values, "_CHUNK", chunk)
        assert replies(read(path)) == texts
