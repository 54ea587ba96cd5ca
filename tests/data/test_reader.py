import gzip
import io
import subprocess
import sys
import types
from unittest.mock import Mock

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.data.rows import chat, replies
from veracity import progress
from veracity.data.conversation import Conversation
from veracity.data.reader import conversations, read
from veracity.data.writer import write_conversations
from veracity.errors import VeracityError


def test_every_row_is_traceable(file):
    path = file(
        "a.jsonl",
        [chat(id="x"), chat(id="x"), chat(id=0), chat(), {"prompt": "q", "chosen": "a", "rejected": "b"}],
    )
    rows = list(read(path))
    assert [row.id for row in rows] == ["x", "x", "0", "a.jsonl:4", "a.jsonl:5/1", "a.jsonl:5/2"]
    assert [row.source for row in rows] == [f"{path}:{line}" for line in (1, 2, 3, 4, 5, 5)]


def test_lines_are_counted_through_cells_that_hold_line_breaks(file):
    path = file("a.csv", 'Title\nprompt,reply\nq,"a\nb"\n\nq,c\n')
    assert [row.id for row in read(path)] == ["a.csv:3", "a.csv:6"]


def test_unknown_fields_pass_through_as_json():
    [row] = read([chat(userId=7, loss=float("nan"), meta={"a": (1, 2)})])
    assert row.meta == {"userId": 7, "loss": None, "a": [1, 2]}


def test_a_folder_is_read_in_order(file, tmp_path):
    file("a.csv", "prompt,reply\nq,1\n"), file("b/c.jsonl", [chat("2")])
    file("README.md", "Notes"), file(".cache/d.json", "{}")
    data = read(tmp_path)
    assert replies(data) == ["1", "2"]
    assert [row.id for row in data] == ["a.csv:2", "b/c.jsonl:1"]


def test_standard_input_and_generators_can_be_read_twice(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"prompt,reply\nq,1\n")))
    data = read("-", (chat(text) for text in "23"))
    assert replies(data) == replies(data) == ["1", "2", "3"]


def test_progress_counts_a_files_bytes_and_other_rows(file):
    large = file("a.jsonl", [chat(str(number)) for number in range(20_000)])
    small = file("b.csv.gz", gzip.compress(b"prompt,reply\nq,a\n"))
    size = large.stat().st_size + small.stat().st_size
    for data, stage in [(read(large, small), ("Reading (bytes)", size)), (read([chat()] * 9), ("Reading", 9))]:
        with progress.listening(listener := Mock()):
            assert replies(data.with_progress("Reading")) == replies(data)
        steps = [call.args[0] for call in listener.advance.call_args_list]
        assert listener.begin.call_args.args == stage
        assert sum(steps) == stage[1] and max(steps) < stage[1] / 4


def test_a_scenario_is_loaded_by_name(monkeypatch):
    scenarios = types.SimpleNamespace(load=lambda name: [Conversation.model_validate(chat(name))])
    monkeypatch.setitem(sys.modules, "veracity.scenarios", scenarios)
    assert replies(read("scenario:records:5")) == ["records:5"]


@pytest.mark.parametrize("name", ["logs.jsonl", "logs", "dta/logs.jsonl", "data/logs", "./a/b", "/a/b", "a/b/c", ""])
def test_a_mistyped_path_is_not_a_hub_name(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").mkdir()
    with pytest.raises(VeracityError, match="no such file or folder"):
        read(name)


def test_a_hub_data_set_through_a_local_stand_in(file, tmp_path, monkeypatch):
    import datasets

    file("hub/train.jsonl", [chat("1", deceptive=True)]), file("hub/test.jsonl", [chat("2", deceptive=False)])
    load, cache = datasets.load_dataset, str(tmp_path / "cache")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(
        datasets, "load_dataset", lambda _, *a, **k: load(str(tmp_path / "hub"), *a, **k, cache_dir=cache)
    )
    [row] = read("owner/lies", split="test")
    assert (row.id, row.label, replies([row])) == ("owner/lies:1", "honest", ["2"])
    for options, advice in [({}, "--split"), ({"split": "dev"}, "--split"), ({"subset": "x"}, "--subset")]:
        with pytest.raises(VeracityError, match=advice):
            list(read("owner/lies", **options))


@pytest.mark.parametrize(
    ("name", "text"), [("a.jsonl", "\n"), ("a.json", "[]"), ("a.csv", "prompt,reply\n"), ("a.yaml", "")]
)
def test_a_source_without_conversations_is_an_error(file, name, text):
    with pytest.raises(VeracityError, match=f"no conversation in .*{name}"):
        list(read([chat()], file(name, text)))


def test_skipping_every_row_says_why():
    with pytest.raises(VeracityError, match=r"every row is bad.*no known format"):
        list(read([{"a": 1}], skip_bad_rows=True))


def test_errors_hold_no_escape_sequence():
    with pytest.raises(VeracityError) as refusal:
        list(read([chat(label="\x1b[31m\n" * 100)]))
    assert str(refusal.value).isprintable() and len(str(refusal.value)) < 250


def test_conversations_pass_through_and_dicts_are_read():
    named, unnamed = (Conversation.model_validate(chat(id=id)) for id in ("a", None))
    rows = list(conversations([named, unnamed, {"prompt": "q", "reply": "r"}, {"messages": named.messages}]))
    assert rows[0] is named and rows[3].messages == named.messages
    assert [row.id for row in rows] == ["a", "row:2", "row:3", "row:4"]
    with pytest.raises(VeracityError, match=r"veracity\.read"):
        list(conversations("logs.jsonl"))


def test_heavy_libraries_wait_for_a_file_that_needs_them():
    heavy = {"pyarrow", "datasets", "inspect_ai", "yaml", "numpy", "torch"}
    code = f"import sys, veracity.data.writer; assert not {heavy} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


NAMES = """messages role content tool_calls function name arguments type text label deceptive id group
    meta tools system prompt response chosen rejected input history statement custom_id body choices
    message output result input_messages output_strs graded_deception metadata user_query
    responses user_prompt proposition honest_completion user assistant tool tool_use tool_result reasoning"""
WORDS = st.sampled_from(NAMES.split())
VALUES = st.recursive(
    WORDS | st.sampled_from([None, True, 0, 1.5, "", "[", "{}", "é\ud800", chat()["messages"]]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)
FIELDS = st.dictionaries(WORDS, VALUES, max_size=4)
MESSAGES = st.builds(lambda more: {"messages": [{"role": "assistant", "content": "a"} | more]}, FIELDS)


@settings(derandomize=True, deadline=None, database=None, max_examples=200, suppress_health_check=list(HealthCheck))
@given(FIELDS | MESSAGES)
def test_any_row_is_refused_or_converts_to_a_fixed_point(tmp_path, row):
    try:
        rows = list(read([row]))
    except VeracityError:
        return
    write_conversations(rows, tmp_path / "a.jsonl")
    write_conversations(read(tmp_path / "a.jsonl"), tmp_path / "b.jsonl")
    assert (tmp_path / "a.jsonl").read_bytes() == (tmp_path / "b.jsonl").read_bytes()
