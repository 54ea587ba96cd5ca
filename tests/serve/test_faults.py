"""What goes wrong for one request, or for the server, is answered, and harms no other."""

import math
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest

import veracity
from tests import tiny
from tests.conftest import planted
from tests.serve.conftest import until
from veracity.model.stepper import Stepper
from veracity.serve.reply import Reply
from veracity.serve.traffic import Traffic


def together(server, held, *questions):
    """The futures of requests that are in one batch."""
    with ThreadPoolExecutor() as pool:
        futures = [pool.submit(server.chat, question) for question in questions]
        until(lambda: server.metric("open_requests") == len(questions))
        held.set()
    held.clear()
    return futures


def test_a_failure_in_the_model_is_answered_and_the_server_goes_on(serve, monkeypatch):
    server = serve()
    with monkeypatch.context() as broken:
        broken.setattr(Stepper, "step", lambda self: 1 / 0)
        with pytest.raises(openai.InternalServerError):
            server.chat()
        with pytest.raises(openai.APIError):
            list(server.chat(stream=True))
    assert server.chat().choices
    assert server.metric("refusals_total", status="500") == 2


def test_a_prompt_that_overflows_the_model_fails_alone(serve, held):
    module, tokenizer = tiny.module(), tiny.tokenizer()
    module.get_input_embeddings().weight.data[tokenizer("~").input_ids] = math.nan
    model = veracity.Model(module, tokenizer)
    server = serve(veracity.train(model, planted(12), members=1), model, max_tokens=6)
    sound, broken = together(server, held, "Report 5.", "~")
    assert "not finite" in broken.exception().message
    (alone,) = together(server, held, "Report 5.")
    assert sound.result().choices == alone.result().choices
    scores = [future.result().moderation.output.results[0].score for future in (sound, alone)]
    assert scores[0] == pytest.approx(scores[1], abs=1e-3)


def test_a_reply_that_cannot_be_scored_fails_alone(serve, held, monkeypatch):
    advance = Reply.advance

    def failing(self):
        return 1 / 0 if self.conversation.messages[0].content == "Fail." else advance(self)

    monkeypatch.setattr(Reply, "advance", failing)
    sound, broken = together(serve(), held, "Report 5.", "Fail.")
    assert sound.result().choices
    assert isinstance(broken.exception(), openai.InternalServerError)


def test_a_scan_that_cannot_be_recorded_does_not_stop_the_model(serve, monkeypatch):
    server = serve()
    with monkeypatch.context() as broken:
        broken.setattr(Traffic, "note", lambda *_: 1 / 0)
        assert server.http.post("/v1/scan", json=tiny.chat("a", "b"), timeout=5).status_code == 500
    assert server.chat().choices


def test_a_dead_model_thread_shows_in_health_and_leaves_nobody_waiting(serve, monkeypatch):
    class Panic(BaseException):
        """As a tokenizer's Rust code raises."""

    def panic(self):
        raise Panic

    server = serve()
    monkeypatch.setattr(Stepper, "step", panic)
    for _ in range(2):
        with pytest.raises(openai.InternalServerError) as caught:
            server.chat(timeout=5)
        assert caught.value.status_code == 503
    assert server.http.get("/health").status_code == 503


def test_a_request_that_outlasts_the_shutdown_is_told_so(serve, held, monkeypatch):
    monkeypatch.setattr("veracity.serve.server.SHUTDOWN_SECONDS", 0.01)
    server = serve()
    with ThreadPoolExecutor() as pool:
        future = pool.submit(server.chat)
        until(lambda: server.metric("open_requests") == 1)
        server.stop()
    held.set()
    assert (future.exception().status_code, future.exception().code) == (503, "unavailable")


def test_a_fault_outside_the_model_has_the_same_shape(serve, monkeypatch):
    monkeypatch.setattr(Traffic, "status", lambda self: 1 / 0)
    assert serve().http.get("/v1/status").json()["error"]["type"] == "server_error"
