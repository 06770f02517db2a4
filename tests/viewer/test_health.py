"""The viewer shows the server's health, and nothing as well while that is unknown. In Chromium."""

import re
import signal

import pytest
from playwright.sync_api import expect

from bench.support.accuracy import MODELS
from bench.support.cameras import Relay, RtspServer
from bench.support.footage import recordings
from bench.support.processes import free_port, wait_for
from tests.support.browser import button, check_accessible, chromium
from tests.support.receivers import Broker, WebhookReceiver
from tests.support.scene import watching


@pytest.fixture
def page(require):
    with chromium(require) as browser:
        yield browser.new_page()


def problem(page, kind):
    return page.locator(f'.problem[data-kind="{kind}"]')


def test_each_problem_shows_with_its_advice_until_it_is_mended(page, serve, rtsp, shared_data):
    server = serve("--models", MODELS, detector={"model": "yolox-nano"})
    health = page.locator(".status .health")
    page.goto(server.origin)
    expect(health).to_have_text("All is well")
    expect(page.get_by_role("region", name="Problems")).to_have_count(0)

    nowhere = f"127.0.0.1:{free_port()}"
    server.put("gate", url=rtsp.url("h264"), analysis_url=f"rtsp://{nowhere}/sub")
    alerts = {"mqtt": {"url": nowhere}, "rules": {"zoo": {"labels": ["giraffe"]}}}
    server.http.patch("/api/v1/alerts", json=alerts).raise_for_status()
    expect(page.locator("[data-camera=gate]")).to_contain_text("Live")
    expect(health).to_contain_text("failure")
    for link in ["Cameras", "Alerts", "Diagnostics"]:
        page.get_by_role("link", name=link, exact=True).click()
        for kind in ["camera.analysis_stream", "mqtt.down", "rule.unmatchable"]:
            expect(problem(page, kind)).to_be_attached()
            told = next(each for each in server.get("/api/v1/health")["problems"] if each["kind"] == kind)
            expect(problem(page, kind)).to_contain_text(told["advice"])
        if link == "Alerts":
            expect(page.get_by_role("region", name="Rules")).to_contain_text(re.compile("Cannot match.*giraffe"))
    expect(page.get_by_role("region", name="Disk")).to_contain_text(re.compile(r"Limit [\d.,]+\s\w+"))

    server.http.delete("/api/v1/cameras/gate").raise_for_status()
    server.http.patch("/api/v1/alerts", json={"mqtt": None, "rules": {"zoo": None}}).raise_for_status()
    expect(page.locator(".verdict")).to_contain_text("All is well")


def test_nothing_looks_well_while_the_server_does_not_answer(page, serve, rtsp, tmp_path):
    with Broker(tmp_path) as broker, WebhookReceiver() as receiver:
        alerts = {"mqtt": {"url": broker.url}, "webhooks": {"home": receiver.settings}}
        server = serve(cameras={"gate": watching(rtsp.url("h264"), record="continuous")}, alerts=alerts)
        page.goto(server.origin)
        expect(page.locator("[data-camera=gate]")).to_contain_text("Recording")
        page.get_by_role("link", name="Alerts").click()
        button(page, "Test home").click()
        expect(page.get_by_role("main")).to_contain_text(re.compile("Working.*The test arrived.*Connected"))

        # Unlike a server that has gone, one that hangs refuses no connection.
        server.process.send_signal(signal.SIGSTOP)
        try:
            expect(page.get_by_role("alert").first).to_contain_text("No connection to the server")
            for link, text in [("Alerts", "Unknown"), ("Diagnostics", "Health unknown"), ("Cameras", "Unknown")]:
                page.get_by_role("link", name=link, exact=True).click()
                expect(page.get_by_role("main")).to_contain_text(text)
                assert page.locator("[data-tone=good]").count() == 0
                assert not re.search("Connected|Working|arrived|Live|Recording|is well", page.inner_text("body"))
        finally:
            server.process.send_signal(signal.SIGCONT)
        expect(page.locator("[data-camera=gate]")).to_contain_text("Live")


def test_a_test_that_arrived_is_forgotten_once_the_webhook_fails(page, serve):
    with WebhookReceiver() as receiver:
        server = serve(alerts={"webhooks": {"home": receiver.settings}})
        webhooks = page.get_by_role("region", name="Receivers")
        page.goto(f"{server.origin}/#/alerts")
        button(page, "Test home").click()
        expect(webhooks).to_contain_text("The test arrived.")
        receiver.status = 500
        assert not server.http.post("/api/v1/alerts/webhooks/home/test").json()["ok"]
        expect(webhooks).to_contain_text(re.compile("Failing.*500"))
        expect(webhooks).not_to_contain_text("arrived")


def test_a_large_deletion_waits_until_it_is_confirmed(page, serve, rtsp):
    server = serve(cameras={"gate": watching(rtsp.url("h264"), record="continuous", storage={"max_age": "8s"})})
    page.goto(f"{server.origin}/#/diagnostics")
    wait_for(lambda: len(recordings(server, "gate")) >= 3, "footage")
    server.patch("gate", enabled=False, storage={"max_age": None, "max_size": "1kB"})
    button(problem(page, "storage.pending_deletion"), "Delete now").click()
    expect(page.get_by_role("dialog")).to_contain_text("It happens by itself on")
    check_accessible(page, "pending-deletion")
    assert recordings(server, "gate")
    button(page.get_by_role("dialog"), "Delete").click()
    expect(problem(page, "storage.pending_deletion")).to_have_count(0)
    wait_for(lambda: not recordings(server, "gate"), "the footage to go")


def test_a_changed_certificate_is_trusted_by_its_fingerprint(page, serve, rtsp, clips, tmp_path):
    with Relay(rtsp.tls_port) as relay, RtspServer(tmp_path) as replacement, replacement.publish("h264", clips["h264"]):
        server = serve(cameras={"gate": watching(relay.url("h264").replace("rtsp:", "rtsps:"))})
        server.wait_for_state("gate", "online")
        server.patch("gate", enabled=False)
        relay._port = replacement.tls_port
        server.patch("gate", enabled=True)

        page.goto(server.origin)
        expect(page.locator("[data-camera=gate]")).to_contain_text("certificate has changed")
        button(page, "Trust the new certificate").click()
        [certificate] = server.get("/api/v1/certificates")["certificates"]
        expect(page.get_by_role("dialog")).to_contain_text(certificate["offered"])
        check_accessible(page, "certificate")
        button(page, "Trust it").click()
        expect(page.locator("[data-camera=gate]")).to_contain_text("Live")
