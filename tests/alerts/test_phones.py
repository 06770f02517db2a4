"""One message for each visit and failure, by ntfy, Web Push, the chat services and webhooks."""

import json
import shutil
import time
from contextlib import ExitStack
from types import SimpleNamespace
from urllib.parse import quote

import httpx
import pytest

from bench.support.footage import spelled
from bench.support.processes import ffmpeg, free_port, wait_for
from tests.conftest import start_server
from tests.support.accounts import add_user, bearer, stranger, take_over
from tests.support.phones import Device, Ntfy, Services, form_of
from tests.support.receivers import Broker, WebhookReceiver
from tests.support.scene import jpeg_size, watching

GATE = '門 "1" <@a>&'
VISITS = {"types": ["visit"]}
MODES = {"away": {"labels": ["unknown"]}}


def approach(file):
    """The scene's box grows as it goes, so that it gives a better picture later."""
    box = "color=s=48x64:r=10,format=yuv420p,geq=lum='20+210*mod(floor(X/8)+floor(Y/8),2)':cb=100:cr=170"
    grown = "scale=w='24*clip(3*t-5,2,5.5)':h='32*clip(3*t-5,2,5.5)':eval=frame"
    moved = "overlay=x='min(110*t-160,100)+150*max(t-3.6,0)':y=205-h"
    graph = f"color=gray:s=320x240:r=10[a];{box},{grown}[b];[a][b]{moved}"
    ffmpeg("-f", "lavfi", "-i", graph, "-t", 7, "-preset", "veryfast", "-g", 10, file)
    return file


@pytest.fixture(scope="module")
def home(tmp_path_factory, clips, require):
    """Something passes the gate every few seconds, and the yard has only a doorbell."""
    require(shutil.which("ntfy"), "ntfy, which `./run test` installs")
    with ExitStack() as stack:
        ntfy = stack.enter_context(Ntfy(tmp_path_factory.mktemp("ntfy")))
        services, hook = stack.enter_context(Services()), stack.enter_context(WebhookReceiver())
        webhooks = {
            "hook": hook.settings,
            "ntfy": {"preset": "ntfy", "url": f"{ntfy.url}/home"},
            "telegram": {"preset": "telegram", "url": services.url, "token": "1:abc", "chat": "-5"},
            "discord": {"preset": "discord", "url": f"{services.url}/discord/1/key?thread_id=9"},
            "slack": {"preset": "slack", "url": f"{services.url}/slack/key"},
            "own": {"url": f"{services.url}/own", "headers": {"X-Key": "sesame"}, "body": '{"at": "{{camera}}"}'},
        }
        rules = {"visits": VISITS, "porch": VISITS | {"zones": ["porch"]}, "health": {"types": ["health"]}}
        alerts = {"rules": rules, "webhooks": webhooks, "modes": MODES, "visits": {"gap": "2s"}}
        alerts |= {"push_hosts": [services.host], "health_delay": "1s"}
        folder = tmp_path_factory.mktemp("home")
        cameras = {
            GATE: watching(approach(folder / "gate.mp4"), record="continuous"),
            "yard": watching(clips["h264"], enabled=False),
        }
        server = start_server(stack, folder, alerts=alerts, cameras=cameras)
        take_over(server)
        yield SimpleNamespace(server=server, ntfy=ntfy, services=services, hook=hook)


def told(hook, kind="visit"):
    return [each["data"] for each in hook.payloads if kind in each["data"]]


def ring(server, camera, name="doorbell"):
    server.http.post(f"/api/v1/cameras/{quote(camera)}/visits", json={"name": name}).raise_for_status()


def test_each_visit_is_one_message_at_every_receiver(home):
    wait_for(lambda: len(told(home.hook)) >= 2, "two visits")
    first, second, *_ = alerts = told(home.hook)
    assert len({each["visit"]["id"] for each in alerts}) == len(alerts)
    assert first["link"] == f"{home.server.origin}/#/review?visit={first['visit']['id']}"

    def on_ntfy(alert):
        return [each for each in home.ntfy.messages("home") if each.get("sequence_id") == alert["id"]]

    wait_for(lambda: on_ntfy(second), "ntfy")
    [message, *updates] = on_ntfy(first)
    assert (message["title"], message["click"], message["priority"]) == (f"{GATE}: something", first["link"], 4)
    assert updates and {each["priority"] for each in updates} == {2}
    assert message["attachment"]["url"].startswith(home.ntfy.url)
    assert jpeg_size(httpx.get(message["attachment"]["url"], trust_env=False).content) == (320, 240)
    assert "/clip.mp4?expires=" in message["actions"][0]["url"]

    sent, edit, *_ = home.services.to("/bot1:abc/")
    assert (sent.path, edit.path) == ("/bot1:abc/sendPhoto", "/bot1:abc/editMessageMedia")
    assert form_of(sent)["caption"].decode().startswith(GATE) and jpeg_size(form_of(sent)["photo"])
    assert (form_of(edit)["chat_id"], form_of(edit)["message_id"]) == (b"-5", b"71")

    sent, edit, *_ = home.services.to("/discord")
    assert sent.path == "/discord/1/key?thread_id=9&wait=true" and jpeg_size(form_of(sent)["files[0]"])
    assert (edit.method, edit.path) == ("PATCH", "/discord/1/key/messages/72?thread_id=9")
    assert json.loads(form_of(sent)["payload_json"])["allowed_mentions"] == {"parse": []}

    refused, plain, *_ = [json.loads(each.body) for each in home.services.to("/slack")]
    assert plain["blocks"] == refused["blocks"][:-1] and plain["text"].startswith('門 "1" &lt;@a&gt;&amp;')
    own = home.services.to("/own")[0]
    assert (json.loads(own.body), own.headers["x-key"]) == ({"at": GATE}, "sesame")


def test_an_ntfy_that_takes_no_uploads_gets_a_link_to_the_picture(home, tmp_path):
    with Ntfy(tmp_path, attachments=False) as ntfy:
        webhook = {"preset": "ntfy", "url": f"{ntfy.url}/bare"}
        home.server.http.patch("/api/v1/alerts", json={"webhooks": {"bare": webhook}}).raise_for_status()
        ring(home.server, GATE)
        [message, *_] = wait_for(lambda: ntfy.messages("bare"), "a message")
        home.server.http.patch("/api/v1/alerts", json={"webhooks": {"bare": None}}).raise_for_status()
    assert message["attachment"]["url"].startswith(home.server.origin)
    assert jpeg_size(httpx.get(message["attachment"]["url"], trust_env=False).content)


def test_links_open_one_path_with_no_login_until_they_expire(home):
    visit = wait_for(lambda: told(home.hook), "a visit")[0]["visit"]
    picture, query = visit["picture"].split("?")
    with stranger(home.server) as client:
        reply = client.get(visit["picture"])
        assert jpeg_size(reply.content) and reply.headers["cross-origin-resource-policy"] == "cross-origin"
        wait_for(lambda: client.get(visit["clip"], headers={"Range": "bytes=0-99"}).status_code == 206, "the clip")
        for altered in [
            visit["picture"][:-1],
            visit["picture"].replace("expires=", "expires=1"),
            visit["picture"].replace("picture.jpg", "clip.mp4"),
            visit["picture"].replace("/visits/", "/visits/1"),
        ]:
            assert client.get(altered).status_code == 403
        assert {client.get(url).status_code for url in [picture, f"/api/v1/visits/{visit['id']}?{query}"]} == {401}

        rule = {"types": ["trigger"], "webhooks": ["hook"]}
        home.server.http.patch("/api/v1/alerts", json={"link_life": "2s", "rules": {"raw": rule}}).raise_for_status()
        ring(home.server, GATE)
        thumbnail = wait_for(lambda: told(home.hook, "event"), "a raw event")[0]["event"]["thumbnail"]
        home.server.http.patch("/api/v1/alerts", json={"link_life": None, "rules": {"raw": None}}).raise_for_status()
        wait_for(lambda: b"has expired" in client.get(thumbnail).content, "the link to expire")


def test_a_device_gets_its_accounts_cameras_and_an_admins_gets_failures(home):
    server, path = home.server, "/api/v1/push/subscription"
    add_user(server, "neighbour", cameras=["yard"])
    key = server.get("/api/v1/push")["key"]
    owner, neighbour = Device(home.services, "owner", key), Device(home.services, "neighbour", key)
    server.http.put(path, json=owner.subscription).raise_for_status()
    with stranger(server, headers=bearer(server, "neighbour")) as client:
        assert client.put(path, json=neighbour.subscription | {"endpoint": home.hook.url}).status_code == 403
        assert client.put(path, json=neighbour.subscription | {"p256dh": "B" + "A" * 86}).status_code == 400
        assert client.post("/api/v1/push/test", json={"endpoint": owner.endpoint}).status_code == 404
        client.put(path, json=neighbour.subscription).raise_for_status()

    def titles(device):
        return [each["title"] for each in device.pushes]

    server.patch("yard", url=f"rtsp://127.0.0.1:{free_port()}/nothing", enabled=True)
    wait_for(lambda: "yard is offline" in titles(owner), "the failure")
    server.patch("yard", enabled=False)
    wait_for(lambda: "yard: a problem has ended" in titles(owner), "its end")
    assert [each["health"]["ended"] for each in told(home.hook, "health") if each["health"]["camera"]] == [False, True]

    [push, *_] = wait_for(lambda: [each for each in owner.pushes if each["title"].startswith(GATE)], "a visit")
    assert push["link"].startswith("/#/review?visit=") and not push["quiet"]
    with stranger(server) as client:
        assert jpeg_size(client.get(push["picture"]).content)
    ring(server, "yard")
    assert wait_for(lambda: titles(neighbour), "the doorbell") == ["yard: doorbell"]

    server.http.delete("/api/v1/users/neighbour").raise_for_status()
    home.services.statuses[owner.path] = 404
    assert not server.http.post("/api/v1/push/test", json={"endpoint": owner.endpoint}).json()["ok"]
    assert server.get("/api/v1/alerts/status")["devices"] == 0


def test_at_home_a_visitor_sends_nothing(home):
    def newest():
        return home.server.get("/api/v1/visits", camera=GATE, limit=1)["visits"][0]

    home.server.http.put("/api/v1/mode", json={"mode": "home"}).raise_for_status()
    before = newest()["id"]
    visit = wait_for(lambda: (last := newest())["id"] > before and last["zones"] and last, "a visitor on the porch")
    ring(home.server, "yard", "bell at home")
    wait_for(lambda: told(home.hook)[-1]["visit"]["triggers"] == ["bell at home"], "a later message")
    assert visit["id"] not in [each["visit"]["id"] for each in told(home.hook)]


@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
def test_a_restart_repeats_neither_a_visit_nor_a_failure(serve, clips, engine, request):
    database = {"database": request.getfixturevalue("postgres").create()} if engine == "postgresql" else {}
    with WebhookReceiver() as hook:
        alerts = {"rules": {"all": {"types": ["visit", "health"], "cameras": ["gate", "dead"]}}, "modes": MODES}
        alerts |= {"webhooks": {"hook": hook.settings | {"updates": True}}, "health_delay": "1s"}
        cameras = {"gate": watching(clips["h264"]), "dead": {"url": f"rtsp://127.0.0.1:{free_port()}/nothing"}}

        def firsts():
            data = {each.headers["webhook-id"]: each.payload for each in hook.requests}.values()
            titles = [each["data"]["title"] for each in data if each["type"] == "alert"]
            return sorted(title for title in titles if title.startswith(("gate: something", "dead")))

        server = serve(alerts=alerts, cameras=cameras, **database)
        before = wait_for(lambda: len(firsts()) == 2 and firsts(), "a visit and a failure")
        [visit] = server.get("/api/v1/visits")["visits"]
        server.process.kill()
        server.process.wait()

        server = serve()
        wait_for(lambda: len(server.get("/api/v1/visits")["visits"][0]["tracks"]) > len(visit["tracks"]), "a track")
        ring(server, "gate")
        [rung] = wait_for(lambda: [each for each in told(hook) if each["visit"]["triggers"]], "the ring")
        assert (rung["id"], rung["quiet"]) == (told(hook)[0]["id"], False) and firsts() == before
        old_link = told(hook)[0]["visit"]["picture"]
        assert jpeg_size(server.http.get(old_link[old_link.index("/api/") :]).content)


@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
def test_deleting_a_range_withdraws_its_alerts_that_wait(serve, clips, engine, request, tmp_path):
    database = {"database": request.getfixturevalue("postgres").create()} if engine == "postgresql" else {}
    with WebhookReceiver(status=503) as hook, Broker(tmp_path) as broker:
        broker.stop()
        alerts = {"rules": {"visits": VISITS, "rings": {"types": ["trigger"]}}, "webhooks": {"hook": hook.settings}}
        cameras = {name: watching(clips["h264"], enabled=False) for name in ["gate", "yard"]}
        server = serve(alerts=alerts | {"mqtt": {"url": broker.url}}, cameras=cameras, **database)

        def states():
            return sorted(each["state"] for each in server.get("/api/v1/alerts/deliveries")["deliveries"])

        for name in cameras:
            ring(server, name)
        wait_for(lambda: states() == ["pending"] * 4, "alerts that wait")
        where = {"from": spelled(time.time() - 600), "to": spelled(time.time() + 1), "confirm": "gate"}
        server.http.delete("/api/v1/cameras/gate/range", params=where).raise_for_status()
        assert states() == ["failed", "failed", "pending", "pending"]

        server.stop()
        broker.start()
        with broker.subscribe() as subscriber:
            serve()

            def published():
                return [each.topic for each in subscriber.messages() if "/alerts" in each.topic]

            wait_for(lambda: sum("yard" in topic for topic in published()) >= 2, "the other camera's alerts")
            assert not [topic for topic in published() if "gate" in topic]
