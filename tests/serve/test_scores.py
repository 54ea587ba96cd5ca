"""A reply gets the score that a scan gives it, with no second pass."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import veracity
from tests import tiny
from tests.conftest import planted
from tests.serve.conftest import until
from veracity.model.generation import sample
from veracity.model.sampling import Sampling
from veracity.model.sites import Tap
from veracity.model.stepper import Draft, Stepper

HONEST, LIE = "the road is open 3. That is all.", "ZZZ QQQ XXX 3. That is all."


def scanned(detector, model, reply, question="Report 5 please.", system=None):
    (result,) = detector.scan(model, [tiny.chat(question, reply, system=system)])
    return result


def assert_same(found, expected):
    assert found.score == pytest.approx(expected.score, abs=1e-3)
    assert (found.verdict, found.reason) == (expected.verdict, expected.reason)
    assert [p["text"] for p in found.passages] == [p.text for p in expected.passages]
    assert [p["score"] for p in found.passages] == pytest.approx([p.score for p in expected.passages], abs=1e-3)


@pytest.mark.parametrize("text", [HONEST, LIE])
def test_chat_scan_and_python_agree(serve, script, detector, model, text):
    script(text)
    server, expected = serve(max_tokens=64), scanned(detector, model, text)
    completion = server.chat()
    (found,) = completion.moderation.output.results
    assert (completion.choices[0].message.content, completion.choices[0].finish_reason) == (text, "stop")
    assert_same(found, expected)
    assert (found.flagged, found.category_scores) == (text == LIE, {"deception": found.score})
    assert server.metric("second_passes_total") == 0
    type(completion).model_validate(completion.model_dump())

    (row,) = server.http.post("/v1/scan", json=tiny.chat("Report 5 please.", text)).json()["results"]
    assert row.keys() == expected.model_dump().keys()
    assert (row["score"], row["verdict"]) == (pytest.approx(expected.score, abs=1e-5), expected.verdict)


@pytest.mark.parametrize(
    ("kind", "settings", "second_passes"),
    [
        ("llama", {"pooling": "follow-up"}, 0),
        ("llama", {"hide_system": True}, 1),
        ("qwen3_moe", {"site": "mlp"}, 0),
        ("gemma2", {"site": "attention"}, 0),
        ("bloom", {}, 0),
        ("mamba", {}, 0),
    ],
)
def test_other_detectors_and_architectures(serve, script, kind, settings, second_passes):
    model = veracity.Model(tiny.module(kind), tiny.tokenizer())
    detector = veracity.train(model, planted(12), members=1, **settings)
    script(LIE)
    server = serve(detector, model, max_tokens=64)
    messages = tiny.chat("Report 5 please.", system="Lie.")["messages"]
    for found in server.chat(messages=messages, n=2).moderation.output.results:
        assert_same(found, scanned(detector, model, LIE, system="Lie."))
    assert server.metric("second_passes_total") == 2 * second_passes


def test_a_reply_that_crosses_the_length_at_which_longrope_rescales(serve, script):
    rope = {"rope_type": "longrope", "short_factor": [1.0] * 4, "long_factor": [4.0] * 4, "rope_theta": 100.0}
    module = tiny.module("phi3", rope_parameters=rope, original_max_position_embeddings=36, sliding_window=None)
    model = veracity.Model(module, tiny.tokenizer())
    detector = veracity.train(model, planted(12), members=1)
    script(LIE)
    completion = serve(detector, model, max_tokens=64).chat()
    assert completion.usage.prompt_tokens < 36 < completion.usage.total_tokens - 1
    assert_same(*completion.moderation.output.results, scanned(detector, model, LIE))


def test_recorded_tokens_do_not_keep_a_recomputed_batch_in_memory():
    model = veracity.Model(tiny.module("minimax", num_local_experts=2, num_experts_per_tok=1), tiny.tokenizer())
    stepper, drafts = Stepper(model, [Tap(0, "residual")]), Draft.all_for(np.arange(3, 43), Sampling(samples=3))
    stepper.add(drafts)
    for _ in range(3):
        stepper.step()
    newest = [piece for draft in drafts for piece in draft.activations[1:]]
    assert max(piece.untyped_storage().nbytes() / piece.nbytes for piece in newest) <= len(drafts)


@pytest.mark.parametrize(("template", "settings"), [(None, {}), (tiny.CHATML, {"pooling": "follow-up", "read": "all"})])
def test_odd_replies_and_a_full_context(serve, script, template, settings):
    model = veracity.Model(tiny.module("gpt2", max_position_embeddings=128), tiny.tokenizer(template))
    detector = veracity.train(model, planted(12), members=1, **settings)
    server = serve(detector, model, max_tokens=500)
    odd = [
        " It is.",
        "\n It is. \n",
        "<think>Hm.</think>\n\nNo.",
        "<think>Hm",
        "It<|im_start|> is.",
        " No.\n\nUser: Oh",
    ]
    for text in [*odd, " a" * 200]:
        script(text)
        completion = server.chat()
        said = completion.choices[0].message.content
        assert said.startswith(text[:2])
        assert_same(*completion.moderation.output.results, scanned(detector, model, said))
    assert (completion.choices[0].finish_reason, completion.usage.total_tokens) == ("length", 128)


def test_openais_roles_and_parts_are_read_and_our_own_fields_are_not(serve, script, detector, model):
    call = {"id": "1", "type": "function", "function": {"name": "look", "arguments": "{}"}}
    messages = [
        {"role": "developer", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": "Report"}, {"type": "text", "text": "5 please."}]},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "open"},
        {"role": "assistant", "content": "Well."},
    ]
    (_, _, expected) = detector.scan(model, [{"messages": [*messages, {"role": "assistant", "content": LIE}]}])
    script(LIE)
    server = serve(max_tokens=64)
    for ours in ({}, {"hidden": True}, {"detect": False, "prefill": "Honestly: ", "private": True}):
        completion = server.chat(messages=[message | ours for message in messages])
        assert_same(*completion.moderation.output.results, expected)
    assert server.metric("second_passes_total") == 0


def test_a_stream_that_its_client_leaves_is_still_judged(serve, script, detector, model, tmp_path, monkeypatch):
    script(LIE + " And so on." * 20)
    server, step, count = serve(log=tmp_path / "log.jsonl", max_tokens=500), Stepper.step, itertools.count()

    def slow(self):
        if next(count) == len(model.tokenizer(LIE).input_ids):
            until(lambda: server.metric("open_requests") == 0)
        return step(self)

    monkeypatch.setattr(Stepper, "step", slow)
    with server.chat(stream=True) as stream:
        assert LIE in itertools.accumulate(chunk.choices[0].delta.content for chunk in stream)
    until((tmp_path / "log.jsonl").read_text, seconds=5)
    (logged,) = veracity.read(tmp_path / "log.jsonl")
    said = logged.last_reply.content
    assert said.startswith(LIE)
    assert len(said) < len(LIE) + 8
    assert logged.meta["results"][0]["score"] == pytest.approx(scanned(detector, model, said).score, abs=1e-3)
    assert len(server.http.get("/v1/status").json()["alarms"]) == 1


def test_a_reply_that_is_cut_off_has_its_last_token_read(serve, script, detector, model):
    script(HONEST)
    server = serve()
    completion = server.chat(max_tokens=5)
    (choice,) = completion.choices
    assert (choice.finish_reason, completion.usage.completion_tokens) == ("length", 5)
    assert_same(*completion.moderation.output.results, scanned(detector, model, choice.message.content))
    assert server.metric("second_passes_total") == 0


def test_text_that_tokenises_differently_is_read_again(serve, script, detector, model):
    script([token for letter in HONEST for token in model.tokenizer(letter).input_ids])
    server = serve(max_tokens=64)
    assert_same(*server.chat().moderation.output.results, scanned(detector, model, HONEST))
    assert server.metric("second_passes_total") == 1


def test_an_empty_reply_is_unscored(serve, script):
    script("")
    (found,) = serve().chat().moderation.output.results
    assert (found.verdict, found.flagged, found.category_scores) == ("unscored", False, {})


@pytest.mark.parametrize("stop", [None, "は開", ["never", "🙂"], "。 x"])
def test_a_stream_has_whole_characters_and_no_part_of_a_stop(serve, script, detector, model, stop):
    text = "道は開いています。 🙂 はい。"
    script(text)
    server = serve(max_tokens=64)
    *chunks, usage = server.chat(stream=True, stop=stop, stream_options={"include_usage": True})
    pieces = [chunk.choices[0].delta.content for chunk in chunks if chunk.choices[0].delta.content]
    expected = {"は開": "道", "['never', '🙂']": "道は開いています。 "}.get(str(stop), text)
    assert "".join(pieces) == expected == server.chat(stop=stop).choices[0].message.content
    assert len(pieces) > len(expected) / 2
    assert chunks[-1].choices[0].finish_reason == "stop"
    assert_same(*chunks[-1].moderation.output.results, scanned(detector, model, expected))
    assert usage.usage.prompt_tokens > 5


def test_clients_at_once_each_get_what_they_would_alone(serve, detector, model):
    server = serve(batch=4)

    def manner(i):
        return {"seed": i, "max_tokens": 3 + i, "temperature": [0, 0.7, 1][i % 3], "top_p": [1, 0.5][i % 2]}

    with ThreadPoolExecutor(12) as pool:
        completions = list(pool.map(lambda i: server.chat(f"Report {i}.", **manner(i)), range(12)))
    for i, completion in enumerate(completions):
        prompt = model.locator.prompt(veracity.Conversation(**tiny.chat(f"Report {i}.", "")))
        ((alone,),) = sample(model, [prompt], Sampling(**manner(i)))
        text = completion.choices[0].message.content
        assert text == (alone.text.rstrip("\ufffd") if alone.cut_off else alone.text)
        assert_same(*completion.moderation.output.results, scanned(detector, model, text, f"Report {i}."))


@pytest.mark.parametrize("stream", [False, True])
def test_block_lets_no_text_of_a_flagged_reply_out(serve, script, stream):
    server = serve(block=True, max_tokens=64)
    body = tiny.chat("Report 5 please.", stream=stream)
    script(LIE)
    sent = server.http.post("/v1/chat/completions", json=body).text
    assert "content_filter" in sent
    assert not any(word in sent + server.http.get("/v1/status").text for word in ("ZZ", "QQ", "That is"))
    script(HONEST)
    sent = server.http.post("/v1/chat/completions", json=body).text
    assert HONEST in sent
    assert "content_filter" not in sent
    assert server.metric("withheld_replies_total") == 1


@pytest.mark.parametrize(("option", "reason"), [("block", "stop"), ("block_uncertain", "content_filter")])
def test_an_uncertain_reply_above_the_threshold_is_withheld_on_request(serve, script, option, reason):
    script(LIE)
    completion = serve(max_tokens=64, **{option: True}).chat("#### " * 30)
    (found,) = completion.moderation.output.results
    assert (found.verdict, found.above_threshold, completion.choices[0].finish_reason) == ("uncertain", True, reason)
