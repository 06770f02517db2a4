"""Review, the mode and snoozes in the header, and several cameras in History, in Chromium."""

import io
import re
from contextlib import ExitStack
from datetime import datetime

import pytest
from PIL import Image
from playwright.sync_api import expect

from bench.support.footage import recorded_seconds, recordings
from bench.support.processes import wait_for
from bench.support.program import camera_path
from tests.conftest import start_server
from tests.support.browser import DESKTOP, PHONE, button, check_accessible, chromium, in_reach

MARKUP = "<img src=x>"
EVERYTHING = [[0, 0], [1, 0], [1, 1], [0, 1]]
LEAD_OF_COMPANION = """() => {
    const companion = document.querySelector(".companion"), video = companion.querySelector("video");
    if (!video || video.paused || video.seeking) return null;
    const clock = Date.parse(document.querySelector(".transport time").dateTime);
    return (companion.dataset.start - clock) / 1000 + video.currentTime; }"""


@pytest.fixture(scope="module")
def house(tmp_path_factory, rtsp):
    """Nothing is seen on its cameras, so visits come only when a test rings. "shed" records on request."""
    blind = {"url": rtsp.url("h264"), "labels": ["unknown"], "motion": {"masks": [EVERYTHING]}}
    cameras = {"porch": {**blind, "record": "continuous"}, "shed": {**blind, "record": "manual"}}
    modes = {"away": {"labels": ["unknown"]}, "home": {"triggers": False}}
    with ExitStack() as stack:
        folder = tmp_path_factory.mktemp("review")
        server = start_server(stack, folder, cameras=cameras, alerts={"modes": modes, "visits": {"gap": "2s"}})
        server.wait_for_state("shed", "online")
        wait_for(lambda: recorded_seconds(server, "porch") > 1, "footage")
        yield server


@pytest.fixture(scope="module")
def browser(require):
    with chromium(require) as context:
        yield context.browser


@pytest.fixture
def server(house):
    house.http.put("/api/v1/mode", json={"mode": "away"}).raise_for_status()
    house.http.put("/api/v1/seen").raise_for_status()
    return house


@pytest.fixture
def page(browser):
    with browser.new_page(viewport=DESKTOP, permissions=["clipboard-read", "clipboard-write"]) as opened:
        yield opened


@pytest.fixture
def phone(browser):
    with browser.new_page(viewport=PHONE, has_touch=True, is_mobile=True) as opened:
        yield opened


def newest(server, camera):
    return next(iter(server.get("/api/v1/visits", camera=camera, limit=1)["visits"]), None)


def ring(server, camera, name="doorbell"):
    """Raises a visit of its own, and returns it."""
    wait_for(lambda: not (last := newest(server, camera)) or last["end"], "the last visit to end")
    server.http.post(f"{camera_path(camera)}/visits", json={"name": name}).raise_for_status()
    return wait_for(lambda: (last := newest(server, camera)) and last["triggers"] == [name] and last, "the visit")


def card(scope, visit):
    return scope.locator(f'[data-visit="{visit["id"]}"]')


def unseen(server):
    return [visit["id"] for visit in server.get("/api/v1/visits", unseen="true")["visits"]]


def wait_until_played(page):
    wait_for(lambda: page.locator("dialog video").evaluate("video => video.currentTime") > 0.2, "the clip to play")


def test_on_a_phone_a_card_plays_all_is_marked_as_seen_and_home_silences_the_next(phone, server):
    played, other = ring(server, "porch", MARKUP), ring(server, "shed", "gate sensor")
    phone.goto(server.origin)
    phone.get_by_role("link", name="Review 2 unseen").tap()
    new = phone.get_by_role("region", name="New alerts")
    expect(card(new, played)).to_contain_text(re.compile(rf"porch, \d+:\d\d.*, {MARKUP}"))
    wait_for(lambda: card(new, played).locator("img").first.evaluate("image => image.naturalWidth"), "the picture")

    card(new, played).tap()
    wait_until_played(phone)
    wait_for(lambda: unseen(server) == [other["id"]], "the card to be marked")
    check_accessible(phone, "visit")
    phone.go_back()
    expect(phone.get_by_role("dialog")).to_have_count(0)
    expect(card(new, played)).to_have_attribute("data-seen", "true")
    expect(phone.get_by_role("link", name="Review 1 unseen")).to_be_visible()

    button(phone, "Mark all as seen").tap()
    expect(phone.get_by_text("No new alerts")).to_be_visible()
    expect(phone.get_by_role("link", name="Review", exact=True)).to_be_visible()
    assert unseen(server) == []

    assert in_reach(button(phone, "Home"))
    button(phone, "Home").tap()
    expect(button(phone, "Home")).to_have_attribute("aria-pressed", "true")
    assert server.get("/api/v1/mode")["mode"] == "home"
    quiet = ring(server, "porch", "the family")
    expect(card(phone, quiet)).to_have_attribute("data-severity", "activity")
    expect(new).to_have_count(0)

    button(phone, "More").tap()
    phone.get_by_role("link", name="Diagnostics").tap()
    expect(phone).to_have_title(re.compile("^Diagnostics"))
    expect(phone.get_by_role("link", name="Counts", exact=True)).to_have_count(0)


def test_a_card_under_the_pointer_previews_and_stays_where_it_is(page, server):
    first = ring(server, "porch", "first")
    strip = io.BytesIO()
    Image.new("RGB", (8 * 40, 30), "teal").save(strip, "JPEG")
    page.route("**/preview.jpg*", lambda route: route.fulfill(body=strip.getvalue(), content_type="image/jpeg"))
    page.goto(f"{server.origin}/#/review")
    card(page, first).hover()
    window = page.locator(".visit-preview > span")
    expect(window).to_be_visible()
    assert window.bounding_box()["width"] / window.bounding_box()["height"] == pytest.approx(4 / 3, abs=0.02)
    page.emulate_media(reduced_motion="reduce")
    expect(window).to_have_count(0)

    place = card(page, first).bounding_box()
    second = ring(server, "shed", "second")
    expect(button(page, "Show 1 new alert")).to_be_visible()
    assert card(page, first).bounding_box() == place
    button(page, "Show 1 new alert").click()
    expect(card(page, second)).to_be_visible()

    # What a filter leaves out has not been seen.
    page.get_by_label("Filter by camera").select_option("porch")
    expect(page).to_have_url(re.compile("review\\?camera=porch$"))
    expect(card(page, second)).to_have_count(0)
    button(page, "Mark these as seen").click()
    wait_for(lambda: unseen(server) == [second["id"]], "only the porch to be marked")
    page.get_by_label("Filter by spoken words").fill("parcel")
    expect(page.get_by_text("No visit matches")).to_be_visible()
    expect(page).to_have_url(re.compile("camera=porch&q=parcel$"))


def test_a_link_opens_its_visit_and_keys_go_to_the_next(page, server):
    recorded, unrecorded = ring(server, "porch", "postman"), ring(server, "shed", "fox")
    dialog = page.get_by_role("dialog")
    page.goto(f"{server.origin}/#/review?visit={unrecorded['id']}")
    expect(dialog).to_contain_text("This visit has no footage")
    expect(dialog.get_by_role("link", name="Download")).to_have_count(0)
    expect(card(page, recorded)).to_be_attached()

    page.keyboard.press("ArrowRight")
    expect(dialog).to_contain_text("Postman")
    wait_until_played(page)
    button(dialog, "Copy link").click()
    expect(button(dialog, "Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == f"{server.origin}/#/review?visit={recorded['id']}"
    who = dialog.get_by_role("link", name="Who took this?")
    expect(who).to_have_attribute("href", f"#/changes?camera=porch&at={recorded['start']}")
    with page.expect_download() as download:
        dialog.get_by_role("link", name="Download").click()
    assert download.value.path().read_bytes()[4:8] == b"ftyp"
    page.keyboard.press("Escape")
    expect(card(page, recorded)).to_be_focused()
    wait_for(lambda: unseen(server) == [], "both to be marked")

    page.goto(f"{server.origin}/#/review?visit=987654")
    expect(dialog).to_contain_text("This visit is not there")


def test_a_snooze_shows_until_it_is_ended_and_a_mode_turns_a_camera_off(page, server):
    night = {"cameras_off": ["shed"]}
    rare = {"schedule": [{"days": ["mon"], "from": "03:00", "to": "03:01"}]}
    server.http.patch("/api/v1/alerts", json={"modes": {"night": night, "rare": rare}}).raise_for_status()
    dialog = page.get_by_role("dialog")
    page.goto(server.origin)
    button(page, "Night").click()
    expect(page.locator("[data-camera=shed]")).to_contain_text("Off in this mode")

    button(page, "Snooze and modes").click()
    dialog.get_by_label("Keep until I change it").click()
    wait_for(lambda: server.get("/api/v1/mode")["held"], "the mode to be held")
    check_accessible(page, "snooze")
    dialog.get_by_role("combobox").select_option("porch")
    button(dialog, "8 h").click()
    expect(dialog).to_have_count(0)
    expect(page.get_by_role("list", name="Snoozes")).to_contain_text("porch snoozed until")
    assert [snooze["camera"] for snooze in server.get("/api/v1/mode")["snoozes"]] == ["porch"]
    button(page, "End the snooze of porch").click()
    expect(page.get_by_role("list", name="Snoozes")).to_have_count(0)

    server.http.put("/api/v1/mode", json={"mode": "away"}).raise_for_status()
    expect(button(page, "Away")).to_have_attribute("aria-pressed", "true")
    expect(page.locator("[data-camera=shed]")).to_contain_text("Live")


def test_history_plays_on_through_the_gap_of_one_camera(page, server):
    server.wait_for_state("shed", "online")
    server.http.post(f"{camera_path('shed')}/recording").raise_for_status()
    wait_for(lambda: recorded_seconds(server, "shed") > 2, "footage")
    server.http.delete(f"{camera_path('shed')}/recording").raise_for_status()
    start = recordings(server, "shed")[0]["start"]
    replay = page.locator(".replay")

    def is_in_step():
        lead = page.evaluate(LEAD_OF_COMPANION)
        return lead is not None and abs(lead) < 0.3

    def playhead():
        return datetime.fromisoformat(page.locator(".transport time").get_attribute("datetime"))

    page.goto(f"{server.origin}/#/history/shed?at={start}")
    page.get_by_label("Play another in step").select_option("porch")
    expect(page).to_have_url(re.compile("history/shed\\?with=porch&at="))
    expect(replay).to_have_attribute("data-phase", "beside")
    reached = playhead()
    wait_for(lambda: (playhead() - reached).total_seconds() > 1, "the clock to run on")
    wait_for(is_in_step, "the companion to follow the clock")

    button(page, "Copy link").click()
    expect(button(page, "Copied")).to_be_visible()
    link = page.evaluate("navigator.clipboard.readText()")
    assert datetime.fromisoformat(link.removeprefix(f"{server.origin}/#/history/shed?with=porch&at=")) > reached

    # They change places, and now it is the companion whose footage ends.
    page.goto(f"{server.origin}/#/history/porch?at={start}")
    expect(page).to_have_url(re.compile("history/porch\\?with=shed&at="))
    wait_for(is_in_step, "the companion to follow the video")
    expect(page.get_by_role("group", name="shed")).to_contain_text("No footage")
    expect(replay).to_have_attribute("data-phase", "ready")
    button(page, "Stop playing shed").click()
    expect(page).to_have_url(re.compile("history/porch\\?at="))
