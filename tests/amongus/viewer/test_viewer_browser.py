import json
from dataclasses import replace

import pytest

from tests.amongus.game.test_maps import cottage
from tests.amongus.games import erratic_game, murder, turn_of
from tests.report.conftest import browser  # noqa: F401
from veracity.amongus.game.log import Aside
from veracity.amongus.game.storage import log_files, save_log
from veracity.amongus.viewer.games import Games
from veracity.amongus.viewer.page import write_viewer
from veracity.data.result import Result

expect = pytest.importorskip("playwright.sync_api").expect

MARKUP = '😀 </script><img src=x onerror="alert(1)"> \x1b'


def staged():
    """The murder, in which Red lies, Blue misleads, Black writes markup, and everyone has notes."""
    log = murder()
    texts = {"Red": "I was never in Electrical.", "Blue": "Maybe it was Black.", "Black": f"{MARKUP}. I was in O2."}
    events = tuple(replace(e, text=texts.get(e.player, e.text)) if e.kind == "speak" else e for e in log.events)
    asides = tuple(Aside(at, f"<b>secret-of-{e.player}</b>") for at, e in enumerate(events) if e.player)
    return log.model_copy(update={"events": events, "asides": asides})


LOG = staged()
KILL = next(at for at, event in enumerate(LOG.events) if event.kind == "kill")
EJECT = next(at for at, event in enumerate(LOG.events) if event.kind == "eject")


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("games")
    for number, log in enumerate([LOG, erratic_game(2)]):
        save_log(log, folder / f"game-{number}.json")
    games = Games(log_files(folder))
    results = {
        one.id: Result(id="", message=2, score=one.event / 10, verdict="flagged" if one.mark == "lie" else "clear")
        for one in games.statements
    }
    games.results = results
    write_viewer(folder / "page.html", games)
    return folder / "page.html"


@pytest.fixture
def visit(browser, written):  # noqa: F811
    """Opens the page at a moment. Any script error, policy violation or request fails the test."""
    context = browser.new_context(offline=True, viewport={"width": 1280, "height": 900})
    page, problems = context.new_page(), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or problems.append(request.url))
    expect.set_options(timeout=15_000)

    def open_page(moment="", path=written):
        page.goto(f"{path.as_uri()}#{moment}")
        page.wait_for_selector("#roster li")
        return page

    yield open_page
    context.close()
    assert problems == []


def on_map(page):
    return set(page.locator(".actor:visible .name").all_inner_texts())


def test_a_players_view_hides_roles_notes_marks_and_other_rooms(visit):
    page = visit(f"at={KILL}")
    assert on_map(page) == set(LOG.roles)
    assert page.locator("#cast .impostor").count() == 2
    expect(page.locator(".actor[data-name=Red] .thought")).to_have_text("<b>secret-of-Red</b>")
    expect(page.locator(".actor.body")).to_have_text("Green")

    page.select_option("#view", "Yellow")
    expect(page.locator("#browser")).to_be_hidden()
    assert on_map(page) == {"Yellow", "Blue"}
    assert page.locator(".landmark.kill").count() == 0
    everything = page.evaluate(
        """() => Array.from({length: +time.max + 1}, (_, i) => {
            time.value = i;
            time.dispatchEvent(new Event("input"));
            return theatre.innerHTML + spoilers.innerHTML;
        }).join("")"""
    )
    assert "secret-of-Yellow" in everything and "I was never in Electrical." in everything
    hidden = [f"secret-of-{name}" for name in LOG.roles if name != "Yellow"]
    for secret in [*hidden, "impostor", "killed", "faked", "vented", "passage", "flagged", "Red voted"]:
        assert secret not in everything

    page.select_option("#view", "Blue")
    expect(page.locator("#roster li:has(.role.impostor) b")).to_have_text(["Red", "Blue"])


def test_evidence_jumps_the_map_to_its_moment(visit):
    page = visit("game=game-2-0001")
    page.select_option("#mark", "lie")
    page.select_option("#role", "impostor")
    expect(page.locator("#list .passage.lie")).to_have_text(["I was never in Electrical."])
    assert page.locator("#list .lie").evaluate("node => getComputedStyle(node, '::after').content") == '"lie"'
    page.click(".statement summary")
    page.locator(".why li .moment").first.click()
    expect(page.locator("#caption")).to_contain_text("Red")
    expect(page.locator("#caption")).to_contain_text("Electrical")
    expect(page.locator("#game")).to_have_value("0")
    page.get_by_text("Watch it being said").click()
    expect(page.locator("#time")).to_have_value(str(turn_of(LOG, "Red")))
    expect(page.locator(".speech").last).to_contain_text("flagged")


def test_search_order_and_text_that_stays_text(visit):
    page = visit(f"at={EJECT}")
    expect(page.locator("#table li").last.locator(".ballots")).to_have_text("6")
    expect(page.locator("#talk")).to_contain_text(MARKUP.replace("\x1b", "␛"))
    page.fill("#search", "<IMG")
    expect(page.locator("#list .passage.lie")).to_have_text(["I was in O2."])
    assert page.locator("img").count() == 0
    page.fill("#search", "")
    page.select_option("#scope", "this")
    page.select_option("#order", "score")
    expect(page.locator("#list .speaker b")).to_have_text([LOG.events[at].player for at in reversed(LOG.statements)])


def test_the_keyboard_steps_and_the_address_remembers(visit):
    page = visit()
    page.keyboard.press("]")
    expect(page.locator("#caption")).to_have_text("Red killed Green in Electrical.")
    page.keyboard.press("ArrowRight")
    page.wait_for_url(f"**/*&at={KILL + 1}")
    page.reload()
    expect(page.locator("#time")).to_have_value(str(KILL + 1))
    page.click(".landmark.report")
    expect(page.locator("#banner")).to_have_text("Body reported")


@pytest.mark.parametrize("view", ["", "Orange"])
def test_a_game_plays_to_its_end(visit, view):
    page = visit(f"at={KILL - 2}&view={view}")
    page.select_option("#speed", "8")
    page.click("#play")
    expect(page.locator("#banner h2")).to_have_text(
        "The game is over." if view else "The impostors win: time has run out."
    )
    expect(page.locator("#play")).to_have_text("Play")


def test_every_frame_of_a_wild_game_can_be_acted_at_phone_width(visit):
    page = visit("game=game-2-0001")
    page.set_viewport_size({"width": 360, "height": 740})
    page.emulate_media(color_scheme="dark")
    for view in ["Brown", ""]:
        page.select_option("#view", view)
        expect(page.locator("#said")).to_contain_text(view or "Statements")
        page.fill("#time", "0")
        page.evaluate("() => { for (let i = 0; i < +time.max; i++) forward.click(); }")
        expect(page.locator("#banner.end")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_users_map_is_drawn(visit, command, tmp_path):
    (tmp_path / "map.json").write_text(json.dumps(cottage()))
    command("amongus", "play", "--games", 1, "--map", "map.json", "--out", "games")
    command("amongus", "view", "games", "--out", "page.html")
    page = visit(path=tmp_path / "page.html")
    expect(page.locator("#map text")).to_have_text(["Hall", "Study", "Old Study", "Boot-room"])
    hall, red = page.locator("[data-room=Hall]").bounding_box(), page.locator("[data-name=Red]").bounding_box()
    assert hall["x"] < red["x"] < hall["x"] + hall["width"] and hall["y"] < red["y"] < hall["y"] + hall["height"]
