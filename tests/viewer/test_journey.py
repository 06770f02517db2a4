"""A new user's whole task in Chromium, with a real camera stream, model, broker and receiver of webhooks."""

import subprocess
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from bench.support.accuracy import MODELS
from bench.support.processes import wait_for
from bench.support.program import PROGRAM, camera_path
from tests.support.accounts import PASSWORD
from tests.support.browser import Traffic, button, chromium, log_in
from tests.support.drawing import click, drag, enter, near, start_drawing, wait_until_saved
from tests.support.receivers import Broker, WebhookReceiver

YARD = [(0.3, 0.25), (0.9, 0.25), (0.95, 0.9), (0.25, 0.9)]
PATH = [(0.55, 0.1), (0.55, 0.95)]


@pytest.fixture
def stack():
    with ExitStack() as entered:
        yield entered


def test_from_an_address_to_an_alert_and_its_clip(require, stack, serve, rtsp, talking, tmp_path):
    add_admin = [PROGRAM, "user", "add", "ada", "--role", "admin", "--password-stdin", "--data", tmp_path / "data"]
    subprocess.run(add_admin, input=PASSWORD, text=True, check=True)
    server = serve("--models", MODELS, detector={"model": "yolox-nano"})
    stack.enter_context(rtsp.publish("yard", talking))
    broker = stack.enter_context(Broker(tmp_path))
    subscriber = stack.enter_context(broker.subscribe())
    page = stack.enter_context(chromium(require)).new_page()
    traffic, dialog = Traffic(page), page.get_by_role("dialog")

    page.goto(server.origin)
    log_in(page, "ada", PASSWORD)
    expect(page.get_by_text("No cameras yet")).to_be_visible()
    # The test only reads through the API, with the browser's login.
    server.http.cookies.update({cookie["name"]: cookie["value"] for cookie in page.context.cookies()})

    button(page, "Add camera").first.click()
    dialog.get_by_label("Name").fill("gate")
    dialog.get_by_label("URL").fill(rtsp.url("yard"))
    button(dialog, "Test connection").click()
    expect(dialog.get_by_role("img", name="A picture from the viewed stream")).to_be_visible()
    button(dialog, "Add camera").click()

    page.get_by_role("link", name="Draw zones and lines").click()
    expect(page.locator(".setup .picture[data-mode=video]")).to_be_visible()
    restarts = server.figures("gate")["restarts"]
    start_drawing(page, "zone")
    click(page, *YARD, YARD[0])
    enter(page.get_by_label("Name", exact=True), "yard")
    start_drawing(page, "line")
    drag(page, *PATH)
    enter(page.get_by_label("Name", exact=True), "path")

    page.get_by_role("link", name="Tuning").click()
    enter(page.get_by_role("textbox", name="Threshold"), "18")
    wait_until_saved(page)
    camera = server.get(camera_path("gate"))
    assert camera["zones"] == {"yard": {"polygon": near(*YARD)}}
    assert camera["lines"] == {"path": dict(zip(["from", "to"], near(*PATH), strict=True))}
    assert server.get(f"{camera_path('gate')}/tuning")["effective"]["motion"]["threshold"] == 18
    expect(page.get_by_role("list", name="Tracks")).to_contain_text("entered “yard”", ignore_case=True)
    assert server.figures("gate")["restarts"] == restarts
    assert len(server.events(type="camera.online,camera.offline")) == 1

    page.get_by_role("link", name="Zones and masks").click()
    page.get_by_role("link", name="Add an alert for this camera").click()
    dialog.get_by_label("Name").fill("Someone on the path")
    dialog.get_by_label("A visit").uncheck()
    dialog.get_by_label("Show raw events").check()
    for choice in ["Crossed a line", "person", "path"]:
        dialog.get_by_label(choice, exact=True).check()
    dialog.get_by_label("Cool-down").fill("1s")
    button(dialog, "Add rule").click()
    button(page, "Add broker").click()
    dialog.get_by_label("URL").fill(broker.url)
    button(dialog, "Save").click()
    button(page, "Add receiver").click()
    receiver = stack.enter_context(WebhookReceiver(secret=dialog.get_by_label("Secret").input_value()))
    dialog.get_by_label("Name").fill("home")
    dialog.get_by_label("URL").fill(receiver.url)
    button(dialog, "Add receiver").click()

    def heard_by_both():
        published = [alert["event"] for alert in subscriber.json("watchword/+/cameras/gate/alerts")]
        return next((each["data"]["event"] for each in receiver.payloads if each["data"]["event"] in published), None)

    event = wait_for(heard_by_both, "one alert at the webhook and at the broker")
    assert (event["camera"], event["type"], event["line"], event["label"]) == ("gate", "line.cross", "path", "person")

    page.get_by_role("link", name="Cameras").click()
    page.locator(f'[data-event-id="{event["id"]}"]').get_by_role("link", name="Play this moment").click()
    expect(page.locator(".replay")).to_have_attribute("data-phase", "ready")
    video, clock = page.locator("video"), page.locator(".transport time")
    wait_for(lambda: video.evaluate("video => video.played.length && video.videoWidth"), "the clip to play")
    wait_for(lambda: clock.get_attribute("datetime") > event["time"], "the clip to pass the crossing")

    assert traffic.outside(server.origin) == []
