"""A reply gets the score that a scan gives it, with no second pass."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import veracity
from tests import tiny
from tests.conftest import planted
from veracity.model.generation import sample
from veracity.model.sampling import Sampling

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
