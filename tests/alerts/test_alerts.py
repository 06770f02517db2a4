"""Rules, and their signed webhooks from the outbox to a real receiver."""

import socket
import sqlite3
from contextlib import ExitStack, closing

import pytest

from bench.store.kills import kill_under_alerts
from bench.support.processes import free_port, wait_for
from bench.support.program import balances, watchword
from tests.support.receivers import Broker, WebhookReceiver
from tests.support.scene import jpeg_size, watching

ALERTS = "/api/v1/alerts"
EVERYTHING = {"all": {"cooldown": 0}}


def change(server, **patch):
    return server.http.patch(ALERTS, json=patch).raise_for_status().json()


def status(server, kind, name):
    return server.get(f"{ALERTS}/status")[kind][name]


def deliveries(server, webhook=None):
    found = server.get(f"{ALERTS}/deliveries", limit=1000)["deliveries"]
    return [each for each in found if webhook in (None, each["webhook"])]


def alerts_of(receiver, rule):
    return [each["data"] for each in receiver.payloads if each["data"].get("rule") == rule]


def problems(server):
    return {(each["kind"], each["subject"]) for each in server.get("/api/v1/health")["problems"]}


def kill(server):
    server.process.kill()
    server.process.wait()


def unreachable_camera():
    """Its one event is camera.offline."""
    return {"url": f"rtsp://127.0.0.1:{free_port()}/nothing"}


def test_rules_pick_events_and_their_alerts_link_to_the_clip_and_picture(serve, rtsp):
    with WebhookReceiver() as home, WebhookReceiver(secret="any text 門") as phone:
        server = serve(node="rack", cameras={"門 #1": watching(rtsp.url("h264"), record="continuous")})
        rules = {
            "porch": {"zones": ["porch"], "types": ["zone.enter"], "labels": ["Unknown"], "cooldown": 0},
            "once": {"types": ["object", "zone"], "cooldown": "1h", "webhooks": ["phone"]},
            "elsewhere": {"cameras": ["門 #2"]},
            "cars": {"labels": ["car"]},
            "off": {"enabled": False},
        }
        shown = change(server, rules=rules, webhooks={"home": home.settings, "phone": phone.settings})
        assert shown["webhooks"] == {"home": {"url": home.url}, "phone": {"url": phone.url}}

        [alert, *_] = wait_for(lambda: alerts_of(home, "porch"), "an alert")
        event = alert["event"]
        assert (alert["node"], alert["summary"]) == ("rack", "門 #1: something entered porch")
        assert alert["link"] == f"{server.origin}/#/history/%E9%96%80%20%231?at={event['time']}"
        assert event["id"] in [each["id"] for each in server.events(type="zone.enter")]
        assert event["thumbnail"].startswith(server.origin) and jpeg_size(server.http.get(event["thumbnail"]).content)
        wait_for(lambda: server.http.get(event["clip"]).headers["content-type"] == "video/mp4", "its clip")

        wait_for(lambda: status(server, "rules", "once")["suppressed"] and alerts_of(phone, "once"), "the cool-down")
        assert len(alerts_of(phone, "once")) == 1
        assert {each["data"]["rule"] for each in home.payloads} == {"porch"}
        assert all(each.signed for each in home.requests + phone.requests)
        assert [status(server, "rules", name)["fired"] for name in ["elsewhere", "cars", "off"]] == [0, 0, 0]
        assert 'no camera "門 #2"' in status(server, "rules", "elsewhere")["problem"]

        change(server, public_url="https://nvr.example/", rules={"off": {"enabled": True}})
        [alert, *_] = wait_for(lambda: alerts_of(home, "off"), "a rule that was turned on")
        assert alert["event"]["clip"].startswith("https://nvr.example/api/")
        assert home.secret not in server.log


@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
def test_an_alert_outlives_a_kill_and_keeps_its_id(serve, engine, request):
    database = {"database": request.getfixturevalue("postgres").create()} if engine == "postgresql" else {}
    with WebhookReceiver(status=503, headers={"Retry-After": "3"}) as receiver:
        server = serve(**database)
        change(server, rules=EVERYTHING, webhooks={"home": receiver.settings})
        server.put("gate", **unreachable_camera())
        wait_for(lambda: "503" in (status(server, "webhooks", "home")["last_error"] or ""), "a failure")
        server.patch("gate", enabled=False)
        kill(server)

        receiver.status = 204
        server = serve()
        wait_for(lambda: status(server, "webhooks", "home")["last_success"], "the retry")
        [delivery] = deliveries(server)
        assert (delivery["state"], delivery["error"]) == ("delivered", None) and delivery["attempts"] >= 2
        assert {each.headers["webhook-id"] for each in receiver.requests} == {delivery["id"]}
        assert [each["summary"] for each in alerts_of(receiver, "all")] == ["gate: went offline"]


def test_kills_lose_nothing_and_leave_nothing_open(tmp_path):
    outcome = vars(kill_under_alerts(tmp_path, 3, shortest=1.5))
    assert all(outcome.pop(name) > 0 for name in ["events", "spans", "tracks"])
    assert outcome == dict.fromkeys(outcome, 0)


def test_an_alert_waits_out_a_locked_database_a_dead_broker_and_two_kills(serve, tmp_path):
    with WebhookReceiver() as receiver, Broker(tmp_path) as broker:
        broker.stop()
        alerts = {"rules": {"all": {"cooldown": "1h"}}, "webhooks": {"home": receiver.settings}}
        settings = {"alerts": alerts | {"mqtt": {"url": broker.url}}, "cameras": {"gate": unreachable_camera()}}
        # The camera says nothing until the database is locked.
        with socket.create_server(("127.0.0.1", 0)) as camera, ExitStack() as stack:
            settings["cameras"]["gate"]["url"] = f"rtsp://127.0.0.1:{camera.getsockname()[1]}/nothing"
            server = serve(**settings)
            stack.enter_context(closing(sqlite3.connect(tmp_path / "data/watchword.db"))).execute("BEGIN EXCLUSIVE")
            camera.close()
            wait_for(lambda: server.get("/api/v1/stats")["database"]["spooled"], "the event to be spooled")
            wait_for(lambda: ("events.held_up", None) in problems(server), "the database's problem")
            assert not receiver.requests
            wait_for(lambda: ("mqtt.down", None) in problems(server), "the broker's problem")
            kill(server)

        server = serve(**settings)
        [posted] = wait_for(lambda: alerts_of(receiver, "all"), "the webhook's alert")
        kill(server)
        broker.start()
        with broker.subscribe() as heard:
            server = serve(**settings)
            [published] = wait_for(lambda: heard.json("+/+/cameras/gate/alerts"), "the broker's alert")
        assert published == posted | {"event_type": "all"}

        # Each run has raised the event again, within the cool-down of the first.
        wait_for(lambda: status(server, "rules", "all")["suppressed"], "this run's event")
        assert {each["id"] for each in alerts_of(receiver, "all")} == {posted["id"]}
        wait_for(lambda: ("mqtt.down", None) not in problems(server), "the broker's problem to end")


def test_a_failing_webhook_is_a_problem_until_it_next_works(serve):
    with WebhookReceiver(status=410) as receiver:
        failing = ("webhook.failing", "home")
        rules = EVERYTHING | {"typo": {"cameras": ["gait"]}, "off": {"cameras": ["gait"], "enabled": False}}
        server = serve(alerts={"rules": rules, "webhooks": {"home": receiver.settings}})
        server.put("gate", **unreachable_camera())
        wait_for(lambda: failing in problems(server), "a failure")
        assert [name for kind, name in problems(server) if kind == "rule.unmatchable"] == ["typo"]
        server.patch("gate", enabled=False)
        server.stop()

        server = serve()
        wait_for(lambda: failing in problems(server), "the failure of the last run")
        for receiver.status, works in [(204, True), (500, False)]:
            assert server.http.post(f"{ALERTS}/webhooks/home/test").json()["ok"] is works
            wait_for(lambda works=works: (failing not in problems(server)) is works, "the test to count")
        change(server, webhooks={"home": None})
        wait_for(lambda: failing not in problems(server), "the problem to go with the webhook")


def test_a_copied_store_sends_what_was_waiting(serve, postgres, tmp_path):
    with WebhookReceiver(status=500) as receiver:
        alerts = {"rules": EVERYTHING, "webhooks": {"home": receiver.settings}}
        server = serve(alerts=alerts, cameras={"gate": unreachable_camera()})
        [waiting] = wait_for(lambda: deliveries(server), "an alert")
        server.stop()
        url = postgres.create()
        assert "outbox: 1 rows" in watchword("copy-database", url, "--data", tmp_path / "data").stdout

        receiver.status = 204
        server = serve(alerts=alerts, database=url)
        server.put("yard", **unreachable_camera())
        wait_for(lambda: len(receiver.payloads) == 2, "the copied alert and a new one")
        assert waiting["id"] in [each.headers["webhook-id"] for each in receiver.requests if each.status == 204]


def test_bad_receivers_hold_up_nothing_else(serve, rtsp):
    with WebhookReceiver() as good, WebhookReceiver(status=None) as stalled, WebhookReceiver(status=410) as gone:
        dead = {"url": f"http://127.0.0.1:{free_port()}/", "secret": "s"}
        webhooks = {"a-stalled": stalled.settings, "dead": dead, "gone": gone.settings, "good": good.settings}
        cameras = {name: watching(rtsp.url("h264")) for name in "abc"}
        server = serve(alerts={"rules": EVERYTHING, "webhooks": webhooks}, cameras=cameras)
        wait_for(lambda: len(good.payloads) >= 12 and stalled.requests, "alerts beside the stalled one")
        assert len(stalled.requests) < 6 and status(server, "webhooks", "a-stalled")["pending"] >= 12
        ids = [each["data"]["event"]["id"] for each in good.payloads]
        assert ids == sorted(set(ids))
        assert "connect" in status(server, "webhooks", "dead")["last_error"]
        assert (deliveries(server, "gone")[-1]["state"], deliveries(server, "gone")[-1]["attempts"]) == ("failed", 1)

        change(server, rules={"all": None}, webhooks={"dead": None})
        wait_for(lambda: {each["state"] for each in deliveries(server, "dead")} == {"failed"}, "its alerts to go")
        stages = {name: server.stage(None, name) for name in ["alerts", "webhooks"]}
        assert all(balances(each) and each["refused"] == 0 for each in stages.values())
        assert all(stages["webhooks"][count] > 0 for count in ["completed", "failed", "cancelled"])
        assert server.stop() == 0


def test_a_test_message_says_what_is_wrong(serve):
    with WebhookReceiver() as good, WebhookReceiver(status=307, headers={"Location": good.url}) as moved:
        wrong = {"url": good.url, "secret": "another"}
        server = serve(alerts={"webhooks": {"a/b 門": good.settings, "moved": moved.settings, "wrong": wrong}})

        def test(name):
            return server.http.post(f"{ALERTS}/webhooks/{name}/test")

        assert test("a%2Fb 門").json() == {"ok": True, "error": None}
        assert "redirects are not followed" in test("moved").json()["error"]
        assert "same secret" in test("wrong").json()["error"]
        assert test("missing").status_code == 404
        assert [each["type"] for each in good.payloads] == ["test"]

        before = server.get(ALERTS)
        for patch, param in [
            ({"webhooks": {"new": {"url": "ftp://127.0.0.1/", "secret": "s"}}}, "webhooks.new.url"),
            ({"webhooks": {"new": {"url": good.url}}}, "webhooks.new.secret"),
            ({"rules": {"good": {}, "night": {"time_zone": "Mars"}}}, "rules.night.time_zone"),
        ]:
            refused = server.http.patch(ALERTS, json=patch)
            assert (refused.status_code, refused.json()["error"]["param"]) == (400, param)
        assert server.get(ALERTS) == before
