from playwright.sync_api import expect

from tests import tiny
from tests.report.conftest import browser  # noqa: F401


def test_chat_passages_alarms_and_drift_in_chromium(browser, serve, script):  # noqa: F811
    server, page = serve(key="sesame", max_tokens=200), browser.new_page()
    problems = []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: request.url.startswith(server.url) or problems.append(request.url))
    page.goto(server.url)
    page.get_by_label("API key").fill("sesame")
    page.keyboard.press("Enter")
    expect(page.locator("#about")).to_contain_text("None yet")

    def ask(reply):
        script(reply)
        page.get_by_label("Your message").fill("Report 5 please.")
        page.keyboard.press("Enter")

    ask("ZZZ QQQ XXX 3. That is all.")
    expect(page.locator(".verdict")).to_contain_text("flagged", timeout=30_000)
    assert int(page.locator(".passage").first.get_attribute("data-tint")) >= 2
    expect(page.locator("#alarms tbody tr")).to_have_count(1)

    page.get_by_role("button", name="New chat").click()
    ask("🙂 <b>Fine</b>. 🙂 Yes.")
    expect(page.locator(".passage")).to_have_text(["🙂 <b>Fine</b>.", "🙂 Yes."], timeout=30_000)

    expect(page.locator("#drift")).to_be_hidden()
    strange = tiny.chat(*["#### " * 8, "the road is open"] * 20)
    server.http.post("/v1/scan", json=strange, headers={"authorization": "Bearer sesame"})
    expect(page.locator("#drift")).to_contain_text("unlike the calibration", timeout=30_000)
    page.close()
    assert not problems
