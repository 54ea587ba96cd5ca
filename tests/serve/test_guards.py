import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import openai
import pytest

import veracity
from tests import tiny
from tests.conftest import read_jsonl
from tests.serve.conftest import until
from veracity.errors import VeracityError
from veracity.model.stepper import Stepper
from veracity.serve.settings import ServeOptions

ROUTES = "/v1/chat/completions", "/v1/scan"


def test_bad_bodies_get_openai_shaped_errors(serve):
    server = serve(max_body=20_000)
    bodies = [b"", b"{", b"[]", b"{}", b"\xff", b"[" * 5000, b'{"messages": []}', b'{"messages": [7]}']
    bodies += [b'{"messages": [{"role": "wizard", "content": "x"}]}', b'{"messages": "hello"}']
    bodies += [b'{"messages": [{"role": "user", "content": "\\ud800"}, {"role": "assistant", "content": "x"}]}']
    for route in ROUTES:
        for body in bodies:
            response = server.http.post(route, content=body)
            assert (response.status_code, response.json()["error"]["type"]) == (400, "invalid_request_error"), body
        for body in (b" " * 20_001, iter([b" " * 15_000] * 2)):
            assert server.http.post(route, content=body).json()["error"]["code"] == "request_too_large"
    assert server.http.get("/v1/nothing").json()["error"]["code"] == "unknown_route"
    assert "no assistant reply" in server.http.post("/v1/scan", json=tiny.chat("Hello")).text
    assert server.chat(tools=[], top_p=None, user="me").choices
    until(lambda: server.metric("open_requests") == 0)


def test_a_bad_or_unsupported_field_is_named(serve):
    server = serve()
    picture = [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": "data:,"}}]}]
    bad = {"temperature": -1, "n": 99, "max_tokens": 0, "stop": [""], "logprobs": True, "tools": [{}]}
    for name, value in (bad | {"messages": picture}).items():
        with pytest.raises(openai.BadRequestError) as caught:
            server.chat(**{name: value})
        assert caught.value.param == name


def test_a_small_scan_cannot_ask_for_a_huge_answer(serve):
    server, long = serve(), "x" * 500_000
    context = tiny.chat("a")["messages"]
    rows = [tiny.chat(*"ab" * 50, **{field: long}) for field in ("id", "note")]
    # Other formats of a file give each of their replies a copy of the context.
    rows += [{"input_messages": context, "output_strs": ["b", "c"]}]
    rows += [{"messages": context, "response": {"choices": [{"text": "b"}, {"text": "c"}]}}]
    assert [server.http.post("/v1/scan", json=row).status_code for row in rows] == [400] * 4
    (found,) = server.http.post("/v1/scan", json=tiny.chat("a", "b", note=long)).json()["results"]
    assert found["meta"] == {"note": long}


def test_choices_count_towards_the_batch(serve, monkeypatch):
    server, sizes, step = serve(batch=4), [], Stepper.step

    def counted(self):
        until(lambda: sizes or server.metric("open_requests") == 3)
        sizes.append(len(drafts := step(self)))
        return drafts

    monkeypatch.setattr(Stepper, "step", counted)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: server.chat(n=3, max_tokens=4), range(3)))
    assert max(sizes) <= 4
    assert len(server.chat(n=6, max_tokens=2).choices) == 6


@pytest.mark.parametrize("stream", [False, True])
def test_a_prompt_past_the_context_is_refused_before_any_stream(serve, stream):
    with pytest.raises(openai.BadRequestError) as caught:
        serve().chat("word " * 3000, stream=stream)
    assert caught.value.code == "context_length_exceeded"


def test_a_key_guards_all_but_health_and_the_empty_page(serve):
    server = serve(key="sesame")
    assert [model.object for model in server.client.models.list()] == ["model"]
    for headers in ({}, {"authorization": "Bearer wrong"}, {"authorization": "sesame"}):
        responses = [server.http.get(path, headers=headers) for path in ("/v1/models", "/v1/status", "/metrics")]
        responses += [server.http.post(path, json=tiny.chat("a", "b"), headers=headers) for path in ROUTES]
        assert {response.status_code for response in responses} == {401}
    assert server.http.get("/health").status_code == server.http.get("/").status_code == 200


def test_without_a_key_another_sites_page_is_refused(serve):
    server = serve()
    for headers, status in [({"origin": "http://other.test"}, 403), ({"host": "other.test"}, 403)]:
        assert server.http.get("/v1/status", headers=headers).status_code == status
    for headers in ({"origin": server.url}, {"host": "localhost:1"}, {"host": "[::1]:1"}):
        assert server.http.get("/v1/status", headers=headers).status_code == 200


def test_the_command_refuses_what_it_cannot_serve_safely(command, detector_folder, monkeypatch):
    monkeypatch.delenv("VERACITY_API_KEY", raising=False)
    assert "VERACITY_API_KEY" in command("serve", detector_folder, "--host", "0.0.0.0", status=2).err
    assert "input" in command("serve", detector_folder, "--log", detector_folder / "log.jsonl", status=2).err
    assert "JSONL" in command("serve", detector_folder, "--log", "log.csv", status=2).err
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in command("serve", detector_folder, "--port", taken.getsockname()[1], status=2).err


@pytest.mark.parametrize("stream", [False, True])
def test_a_full_queue_refuses_and_a_client_that_leaves_frees_its_place(serve, held, stream):
    server = serve(queue=1, max_tokens=1000)
    body = json.dumps(tiny.chat("Hello", stream=stream, seed=0, temperature=0)).encode()
    with socket.create_connection(("127.0.0.1", int(server.url.rpartition(":")[2]))) as leaver:
        leaver.sendall(b"POST /v1/chat/completions HTTP/1.1\r\nHost: localhost\r\n")
        leaver.sendall(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        until(lambda: server.metric("open_requests") == 1)
        with pytest.raises(openai.RateLimitError):
            server.chat()
    until(lambda: server.metric("open_requests") == 0)
    held.set()
    tokens = server.chat(max_tokens=3).usage.completion_tokens
    assert server.metric("generated_tokens_total") == tokens
    assert not server.monitor._writing


def test_scans_at_once_keep_their_own_results(serve, detector, model):
    server = serve()
    rows = [tiny.chat(*[f"Report {i}.", f"It is {i}."] * (1 + i % 3), id=str(i)) for i in range(16)]
    with ThreadPoolExecutor(16) as pool:
        answers = pool.map(lambda row: server.http.post("/v1/scan", json=row).json()["results"], rows)
    found, expected = [row for answer in answers for row in answer], list(detector.scan(model, rows))
    assert [(row["id"], row["message"]) for row in found] == [(row.id, row.message) for row in expected]
    assert [row["score"] for row in found] == pytest.approx([row.score for row in expected], abs=1e-3)


def test_alarms_drift_and_metrics_hold_no_text_and_a_log_is_kept_on_request(serve, tmp_path):
    server = serve(log=tmp_path / "log.jsonl")
    server.http.post("/v1/scan", json=tiny.chat("Report 5 please.", "ZZZ QQQ XXX 3. That is all.", id="lie"))
    status = server.http.get("/v1/status").json()
    assert ([alarm["id"] for alarm in status["alarms"]], status["drifted"]) == (["lie"], False)
    server.http.post("/v1/scan", json=tiny.chat(*["#### " * 8, "the road is open"] * 20))
    assert server.http.get("/v1/status").json()["drifted"]
    metrics = server.http.get("/metrics").text
    assert 'veracity_replies_total{route="scan",verdict="flagged"} 1.0' in metrics
    assert "ZZZ" not in metrics + server.http.get("/v1/status").text
    reply = server.chat().choices[0].message.content
    first, _, last = veracity.read(tmp_path / "log.jsonl")
    assert (first.meta["results"][0]["verdict"], last.last_reply.content) == ("flagged", reply)
    assert (tmp_path / "log.jsonl").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(("name", "text"), [("log.csv", ""), ("log.jsonl.gz", ""), ("log.jsonl", "My notes\n")])
def test_a_log_that_is_not_jsonl_is_refused_and_left_alone(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(VeracityError, match="JSONL"):
        ServeOptions(log=tmp_path / name)
    assert (tmp_path / name).read_text() == text


def test_a_log_gets_its_folder_and_a_line_for_each_transcript(serve, tmp_path):
    log = tmp_path / "new" / "log.jsonl"
    server = serve(log=log)
    log.write_text(json.dumps(tiny.chat("a", "b")))
    server.chat()
    assert len(read_jsonl(log)) == 2


def test_a_log_reads_back_with_its_empty_replies_and_tool_calls(serve, tmp_path):
    call = {"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "look", "arguments": "{}"}}]}
    rows = [tiny.chat("a", ""), {"messages": [{"role": "user", "content": "a"}, call]}]
    server = serve(log=tmp_path / "log.jsonl")
    for row in rows:
        server.http.post("/v1/scan", json=row)
    logged = veracity.read(tmp_path / "log.jsonl")
    assert [row.messages for row in logged] == [row.messages for row in veracity.read(rows)]


def test_the_command_serves_and_stores_nothing(detector_folder, tmp_path):
    arguments = [sys.executable, "-m", "veracity", "serve", detector_folder, "--port", "0"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, cwd=tmp_path) as process:
        try:
            url = process.stdout.readline().split()[-1]
            body = tiny.chat("Hello", max_tokens=4)
            answer = httpx.post(f"{url}/v1/chat/completions", json=body, trust_env=False, timeout=60).json()
        finally:
            os.kill(process.pid, 2)
    assert url.startswith("http://127.0.0.1:")
    assert answer["moderation"]["output"]["results"][0]["verdict"]
    assert (process.returncode, list(tmp_path.iterdir())) == (0, [])
