"""The Alerts page in Chromium, with a real broker and a receiver of webhooks."""

import json
import re

from playwright.sync_api import expect

from bench.support.processes import free_port, wait_for
from tests.support.browser import Traffic, button, check_accessible
from tests.support.drawing import enter
from tests.support.phones import Device, Services
from tests.support.receivers import Broker, WebhookReceiver
from tests.support.scene import watching


def card(page, title):
    return page.get_by_role("region", name=title)


def test_a_rule_made_on_the_page_reaches_a_webhook_and_can_be_changed(page, serve, rtsp):
    server = serve(cameras={"gate": watching(rtsp.url("h264"))})
    dialog, traffic = page.get_by_role("dialog"), Traffic(page)
    page.goto(f"{server.origin}/#/alerts?camera=gate")
    expect(dialog.get_by_label("gate")).to_be_checked()
    dialog.get_by_label("Name").fill("On the porch")
    expect(dialog.get_by_label("A visit")).to_be_checked()
    check_accessible(page, "rule")
    dialog.get_by_label("A visit").uncheck()
    dialog.get_by_label("Show raw events").check()
    dialog.get_by_label("Entered a zone").check()
    dialog.get_by_label("porch").check()
    dialog.get_by_label("Cool-down").fill("1s")
    button(dialog, "Add rule").click()
    expect(page.get_by_role("main")).to_contain_text("Alerts have nowhere to go")

    button(page, "Add receiver").click()
    with WebhookReceiver(secret=dialog.get_by_label("Secret").input_value()) as receiver:
        dialog.get_by_label("Name").fill("home")
        dialog.get_by_label("URL").fill(f" {receiver.url} ")
        dialog.get_by_label("Headers").fill("X-Key: a:b")
        check_accessible(page, "receiver")
        button(dialog, "Add receiver").click()
        expect(card(page, "Recent deliveries")).to_contain_text("On the porch → home Delivered")
        assert receiver.payloads and receiver.requests[0].headers["x-key"] == "a:b"
        button(page, "Test home").click()
        expect(card(page, "Receivers")).to_contain_text("The test arrived.")
    button(page, "Test home").click()
    expect(card(page, "Receivers")).to_contain_text("The test failed")
    expect(card(page, "Receivers")).not_to_contain_text(re.compile("arrived|Working"))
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
        dialog.get_by_label("Send to receivers").set_checked(posted)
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


# Chromium's own push service is on the internet, so the page is given a subscription to ours.
OWN_PUSH_SERVICE = """(({endpoint, ...keys}) => {
    let held = null;
    const unsubscribe = async () => (held = null);
    const toJSON = () => ({keys});
    PushManager.prototype.getSubscription = async () => held;
    PushManager.prototype.subscribe = async (options) => (held = {endpoint, options, unsubscribe, toJSON});
})"""
SHOWN = "async () => (await (await navigator.serviceWorker.ready).getNotifications()).map(({title}) => title)"


def test_the_viewer_installs_and_its_service_worker_shows_what_is_pushed(page, serve):
    server = serve()
    with Services() as services:
        device = Device(services, "phone", server.get("/api/v1/push")["key"])
        page.context.grant_permissions(["notifications"], origin=server.origin)
        page.add_init_script(f"{OWN_PUSH_SERVICE}({json.dumps(device.subscription)})")
        page.goto(f"{server.origin}/#/alerts")
        page.get_by_role("switch", name="Notify this device").click()
        button(page, "Send a test").click()
        [push] = wait_for(lambda: device.pushes, "the test")

        tools = page.context.new_cdp_session(page)
        faults = {each["errorId"] for each in tools.send("Page.getInstallabilityErrors")["installabilityErrors"]}
        assert faults <= {"in-incognito"}
        registrations = []
        tools.on("ServiceWorker.workerRegistrationUpdated", lambda news: registrations.extend(news["registrations"]))
        tools.send("ServiceWorker.enable")
        wait_for(lambda: page.evaluate(SHOWN) == [] and registrations, "the service worker")
        message = {"origin": server.origin, "registrationId": registrations[0]["registrationId"]}
        for title in ["First", "Updated"]:
            tools.send("ServiceWorker.deliverPushMessage", message | {"data": json.dumps(push | {"title": title})})
            wait_for(lambda title=title: page.evaluate(SHOWN) == [title], "one notification")

        button(page, "Add receiver").click()
        page.get_by_label("Service").select_option("ntfy")
        page.get_by_label("Name").fill("phone")
        page.get_by_label("URL").fill(f"{services.url}/topic")
        button(page.get_by_role("dialog"), "Add receiver").click()
        expect(card(page, "Receivers")).to_contain_text("ntfy · ")
        check_accessible(page, "alerts")
        page.get_by_role("switch", name="Notify this device").click()
        wait_for(lambda: server.get("/api/v1/alerts/status")["devices"] == 0, "the subscription to end")
