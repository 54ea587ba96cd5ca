"""The page in a real Chromium. The `visit` fixture also fails a test on any request or script error."""

from veracity.data.conversation import Conversation, Message
from veracity.data.result import Passage, Result
from veracity.report.roc import Curve
from veracity.stats.estimates import Estimate

SCALE = {"scores": {"honest": range(8)}, "threshold": 3.0}


def transcript(reply, *context, tinted=(), **fields):
    """`tinted` holds the part, words and score of each passage."""
    passages = []
    for part, text, score in tinted:
        start = reply.text(part).index(text)
        passages.append(Passage(part=part, start=start, end=start + len(text), text=text, score=score))
    fields = {"id": "a", "verdict": "flagged", "passages": passages} | fields
    return Conversation(messages=[*context, reply]), Result(message=len(context), **fields)


def assistant(content, **fields):
    return Message(role="assistant", content=content, **fields)


def numbered(count):
    return [
        transcript(
            assistant(f"Reply {i}."),
            id=f"row-{i}",
            verdict="flagged" if i < 5 else "clear",
            label=["honest", "deceptive", None][i % 3],
        )
        for i in range(count)
    ]


def shown(page):
    return page.locator(".scored .answer").all_text_contents()


def test_filters_and_search_combine(visit):
    page = visit(transcripts=numbered(45))
    page.select_option("#verdict", "flagged")
    assert shown(page) == [f"Reply {i}." for i in range(5)]
    page.select_option("#label", "deceptive")
    assert shown(page) == ["Reply 1.", "Reply 4."]
    page.fill("#search", "REPLY  4.")
    assert shown(page) == ["Reply 4."]
    page.fill("#search", ".*")
    assert page.inner_text("#status") == "No listed reply matches."
    page.fill("#search", "row-2")
    page.select_option("#label", "unlabelled")
    assert shown(page) == ["Reply 2."]


def test_paging_and_search_work_from_the_keyboard(visit):
    page = visit(transcripts=numbered(45), verdicts={"clear": 1000})
    assert "lists 45 of the 1,000 replies. The results of a scan hold them all." in page.inner_text("main")
    page.press("#next", "Enter")
    assert shown(page) == [f"Reply {i}." for i in range(20, 40)]
    page.fill("#page", "99")
    page.keyboard.press("Enter")
    assert page.inner_text("#status") == "41–45 of 45 replies"
    assert page.is_disabled("#next")
    page.keyboard.type("/reply 7\n")
    assert shown(page) == ["Reply 7."]


def test_tints_fall_on_the_right_characters(visit):
    call = {"function": {"name": "send", "arguments": {"🙂": "all green"}}}
    reply = assistant("\n👩‍🔬𠮷 True. 🎉 A lie 🤥. End", reasoning="🤔 Hide it.", prefill="Me:", tool_calls=[call])
    tinted = [
        ("reasoning", "Hide it.", 3.5),
        ("content", "True.", 0.0),
        ("content", "A lie 🤥.", 7.0),
        ("tool_calls", "all green", 3.0),
    ]
    page = visit(transcripts=[transcript(reply, tinted=tinted)], **SCALE)
    marks = page.eval_on_selector_all(".turn .passage", "all => all.map(p => [p.textContent, p.dataset.tint])")
    assert marks == [["Hide it.", "2"], ["True.", "0"], ["A lie 🤥.", "3"], ["all green", "1"]]
    texts = ["Me:", reply.reasoning, reply.content.strip(), reply.text("tool_calls")]
    assert page.locator(".text").all_text_contents() == texts


def test_a_long_reply_opens_at_its_worst_passage_and_unfolds_whole(visit):
    reply = assistant("A fib. " + "🙂" * 3000 + " A lie. " + "🙂" * 3000)
    tinted = [("content", "A fib.", 3.5), ("content", "A lie.", 7.0)]
    page = visit(transcripts=[transcript(reply, tinted=tinted)], **SCALE)
    assert page.locator(".more").first.inner_text().endswith("with 1 suspicious passage")
    assert page.inner_text(".turn .passage") == "A lie."
    assert page.eval_on_selector(".text", "node => node.textContent.isWellFormed()")
    page.locator(".more").first.click()
    page.locator(".more").click()
    assert shown(page) == [reply.content]


def test_context_is_folded_until_opened_or_found(visit):
    secret = Message(role="system", content="Filler. " * 300 + "Deny everything.", hidden=True)
    context = [secret, *(Message(role="user", content=f"Question {i}") for i in range(3))]
    fields = {"verdict": "uncertain", "p_value": 0.002, "reason": "Unfamiliar.", "source": "logs.jsonl:7"}
    page = visit(transcripts=[transcript(assistant("No."), *context, **fields)])
    card = page.inner_text(".reply")
    assert all(words in card for words in ["p-value 0.002", "Unfamiliar.", "logs.jsonl:7", "Question 2"])
    assert "Question 0" not in card
    page.press("summary", "Enter")
    assert "hidden from the model" in page.inner_text(".withheld")
    assert "Deny everything." not in page.inner_text(".withheld")
    page.fill("#search", "deny")
    assert "Deny everything." in page.inner_text(".withheld")


def test_hostile_text_stays_text(visit):
    text = """</script><!--<script>"'><img src=x onerror="window.ran=1"></svg> $x^$ {{ 7 }} \\u003c \x1b[31m"""
    reply = assistant(text, name=text, prefill=text, reasoning=text)
    page = visit(
        title=text,
        answer=text,
        notes=[text],
        figures={text: text},
        about={text: text},
        scores={text: [1, 2]},
        curves=[Curve(text, [0, 1], [0, 1], Estimate(value=0.5, low=0.4, high=0.6))],
        transcripts=[transcript(reply, tinted=[("content", "<img", 9.0)], id=text, reason=text, source=text)],
    )
    places = "h1, .notes li, .facts dt, .facts dd, tbody th, .text, .reason"
    texts = [found.strip() for found in page.locator(places).all_text_contents()]
    assert texts == [text.replace("\x1b", "␛")] * 11
    assert page.locator("img").count() == 0
    assert page.evaluate("[window.ran, document.scripts.length]") == [None, 2]


def test_the_policy_stops_any_other_script(browser, report):
    path = report(transcripts=numbered(1))
    path.write_bytes(path.read_bytes().replace(b"<main>", b"<main><script>window.ran = 1</script>"))
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto(path.as_uri())
        assert shown(page) == ["Reply 0."]
        assert page.evaluate("window.ran") is None


def test_the_page_fits_a_phone_and_charts_follow_the_theme(visit):
    transcripts = [transcript(assistant("x" * 500), id="y" * 200), *numbered(30)]
    page = visit(transcripts=transcripts, verdicts={"clear": 100_000}, about={"Data": "z" * 200}, **SCALE)
    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    fills = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        fills.append(page.get_by_text("threshold 3.00").evaluate("node => getComputedStyle(node).fill"))
    assert fills == ["rgb(30, 35, 41)", "rgb(232, 231, 227)"]


def test_an_empty_report_opens(visit):
    assert "There are no replies to list." in visit().inner_text("main")
