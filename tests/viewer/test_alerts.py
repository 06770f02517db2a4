"""The Alerts page in Chromium, with a real broker and a receiver of webhooks."""

import re

import pytest
from playwright.sync_api import expect

from bench.support.processes import free_port, wait_for
from tests.support.browser import Traffic, button, chromium
from tests.support.drawing import enter
from tests.support.receivers import Broker, WebhookReceiver
from tests.support.scene import watching


@pytest.fixture(scope="module")
def browser(require):
    with chromium(require) as context:
        yield context


@pytest.fixture
def page(browser):
    with browser.new_page() as opened:
        yield opened


def card(page, title):
    return page.get_by_role("region", name=title)


def test_a_rule_made_on_the_page_reaches_a_webhook_and_can_be_changed(page, serve, rtsp):
    server = serve(cameras={"gate": watching(rtsp.url("h264"))})
    dialog, traffic = page.get_by_role("dialog"), Traffic(page)
    page.goto(f"{server.origin}/#/alerts?camera=gate")
    expect(dialog.get_by_label("gate")).to_be_checked()
    dialog.get_by_label("Name").fill("On the porch")
    dialog.get_by_label("Entered a zone").check()
    dialog.get_by_label("porch").check()
    dialog.get_by_label("Cool-down").fill("1s")
    button(dialog, "Add rule").click()
    expect(page.get_by_role("main")).to_contain_text("Alerts have nowhere to go")

    button(page, "Add webhook").click()
    with WebhookReceiver(secret=dialog.get_by_label("Secret").input_value()) as receiver:
        dialog.get_by_label("Name").fill("home")
        dialog.get_by_label("URL").fill(f" {receiver.url} ")
        button(dialog, "Add webhook").click()
        expect(card(page, "Recent deliveries")).to_contain_text("On the porch → home Delivered")
        assert receiver.payloads
        button(page, "Test home").click()
        expect(card(page, "Webhooks")).to_contain_text("The test arrived.")
    button(page, "Test home").click()
    expect(card(page, "Webhooks")).to_contain_text("The test failed")
    expect(card(page, "Webhooks")).not_to_contain_text(re.compile("arrived|Working"))
    assert traffic.errors == []

    def rules():
        return server.get("/api/v1/alerts").get("rules", {})

    button(page, "Change On the porch").click()
    button(dialog, "Add hours").click()
    dialog.get_by_label("Sat", exact=True).check()
    dialog.get_by_label("Cool-down").fill("soon")
    button(dialog, "Save").click()
    expect(dialog.get_by_label("Cool-down")).to_have_accessible_description(re.compile("^Cool-down must be a duration"))
    dialog.get_by_label("Cool-down").fill("5m")
    button(dialog, "Save").click()
    expect(card(page, "Rules")).to_contain_text("Entered a zone · on “gate” · in “porch” · Sat 22:00–06:00")
    for posted, stored in [(False, []), (True, None)]:
        button(page, "Change On the porch").click()
        dialog.get_by_label("Post to webhooks").set_checked(posted)
        button(dialog, "Save").click()
        expect(dialog).to_have_count(0)
        assert rules()["On the porch"].get("webhooks") == stored
        expect(card(page, "Rules").get_by_text("to MQTT only")).to_have_count(int(not posted))
    button(page, "Pause On the porch").click()
    wait_for(lambda: rules()["On the porch"].get("enabled") is False, "the pause")
    button(page, "Remove On the porch").click()
    button(dialog, "Remove rule").click()
    expect(card(page, "Rules")).to_contain_text("No rules yet")
    assert rules() == {}


def test_the_broker_shows_why_it_is_not_connected_and_keeps_its_password(page, serve, tmp_path):
    server, dialog = serve(), page.get_by_role("dialog")
    page.goto(f"{server.origin}/#/alerts")
    with Broker(tmp_path, login=("watchword", "sesame")) as broker:
        button(page, "Add broker").click()
        dialog.get_by_label("URL").fill(f"mqtt://127.0.0.1:{free_port()}")
        dialog.get_by_label("User").fill("watchword")
        dialog.get_by_label("Password").fill("sesame")
        button(dialog, "Save").click()
        expect(card(page, "MQTT")).to_contain_text("the server keeps trying")

        button(page, "Change the broker").click()
        dialog.get_by_label("URL").fill(broker.url)
        dialog.get_by_placeholder("Type it again").fill("sesame")
        button(dialog, "Save").click()
        expect(card(page, "MQTT")).to_contain_text(broker.url)

        button(page, "Change the broker").click()
        expect(dialog.get_by_label("Password")).to_have_value("")
        expect(dialog.get_by_label("Let the broker's clients switch")).not_to_be_checked()
        dialog.get_by_label("Let the broker's clients switch").check()
        dialog.get_by_label("Topic prefix").fill("house")
        button(dialog, "Save").click()
        expect(card(page, "MQTT")).to_contain_text("Topics begin with house/")
        expect(card(page, "MQTT").get_by_text("Connected", exact=True)).to_be_visible()
        assert server.get("/api/v1/alerts")["mqtt"]["switches"] is True


def test_what_another_tab_has_removed_or_added_is_not_saved_over(page, serve):
    server, dialog = serve(), page.get_by_role("dialog")
    nowhere = f"127.0.0.1:{free_port()}"

    def change(**patch):
        return server.http.patch("/api/v1/alerts", json=patch).raise_for_status().json()

    hook = {"url": f"http://{nowhere}/", "secret": "sesame"}
    change(rules={"night": {"labels": ["person"]}}, webhooks={"home": hook}, mqtt={"url": nowhere})
    page.goto(f"{server.origin}/#/alerts")
    for opener, removal, field, text in [
        ("Change night", {"rules": {"night": None}}, "Cool-down", "1m"),
        ("Change home", {"webhooks": {"home": None}}, "Secret", "another"),
        ("Change the broker", {"mqtt": None}, "URL", f"mqtts://{nowhere}"),
    ]:
        button(page, opener).click()
        left = change(**removal)
        enter(dialog.get_by_label(field), text)
        expect(dialog.get_by_role("alert")).to_contain_text("has been removed, perhaps in another tab")
        assert server.get("/api/v1/alerts") == left
        button(dialog, "Cancel").click()

    button(page, "Add rule").click()
    left = change(rules={"day": {"labels": ["car"]}})
    dialog.get_by_label("Cool-down").fill("1m")
    enter(dialog.get_by_label("Name"), " day ")
    expect(dialog.get_by_label("Name")).to_have_accessible_description("“day” is taken. Choose another name.")
    assert server.get("/api/v1/alerts") == left
