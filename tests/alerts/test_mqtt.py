"""What a real Mosquitto broker gets, and what its clients can change."""

import json
import re
import signal
import socket

import pytest

from bench.support.processes import PATIENCE, free_port, output_of, wait_for
from bench.support.program import balances, camera_path
from tests.support.receivers import Broker
from tests.support.scene import STORY, ZONES, jpeg_size, watching

NODE = "watchword/rack"
GATE = f"{NODE}/cameras/gate"
IDLE = {"url": "rtsp://127.0.0.1:1/never-opened", "enabled": False}
# The keys that Home Assistant's manual requires of each component.
REQUIRED = {
    "binary_sensor": {"state_topic"},
    "sensor": {"state_topic"},
    "switch": {"command_topic"},
    "select": {"command_topic", "options"},
    "button": {"command_topic"},
    "image": {"image_topic"},
    "event": {"state_topic", "event_types"},
}


@pytest.fixture
def broker(tmp_path):
    with Broker(tmp_path) as started:
        yield started


def change(server, **patch):
    return server.http.patch("/api/v1/alerts", json=patch).raise_for_status().json()


def wait_for_error(server, words):
    wait_for(lambda: words in (server.get("/api/v1/alerts/status")["mqtt"]["error"] or ""), words)


def wait_for_broker(server):
    """Until it has taken all that was waiting."""

    def settled():
        connected = server.get("/api/v1/alerts/status")["mqtt"]["connected"]
        stage = server.stage(None, "mqtt")
        return connected and stage["queued"] + stage["running"] == 0

    wait_for(settled, "the broker")


def entities(broker):
    return {topic: json.loads(payload) for topic, payload in broker.retained().items() if topic.endswith("/config")}


def test_a_camera_of_any_name_shows_its_events_counts_and_pictures(serve, broker, relay):
    root = f"{NODE}/cameras/門 %231%2B"
    zone = f"{root}/zones/a%2Fb%25"
    with broker.subscribe() as heard:
        camera = watching(relay.url("h264"), zones={"a/b%": ZONES["porch"], "\ufffe": ZONES["porch"]})
        alerts = {"mqtt": {"url": broker.url}, "rules": {"door": {"lines": list(camera["lines"])}}}
        server = serve(node="rack", alerts=alerts)
        server.put("門 #1+", **camera)
        wait_for(lambda: {each["type"] for each in heard.json(f"{root}/events")} >= set(STORY), "the whole story")
        wait_for(lambda: "0 1 0" in " ".join(heard.texts(f"{zone}/count/unknown")), "a visit")
        assert "1" in heard.texts(f"{root}/count") and "ON" in heard.texts(f"{root}/motion")
        assert "ON" in heard.texts(f"{zone}/occupied") and heard.texts(f"{NODE}/cameras/+/zones/%EF%BF%BE/count")
        assert "1" in heard.texts(f"{root}/lines/+/left_to_right")
        assert heard.texts(f"{root}/lines/+/right_to_left") == ["0"]
        [alert, *_] = heard.json(f"{root}/alerts")
        assert (alert["rule"], alert["event_type"], alert["event"]["type"]) == ("door", "door", "line.cross")
        assert jpeg_size(wait_for(lambda: heard.messages(f"{root}/snapshot"), "a picture")[0].payload) == (320, 240)
        assert jpeg_size(heard.messages(f"{root}/thumbnail")[0].payload)

        heard.wait_until(f"{root}/status", "online")
        relay.mode = "drop"
        wait_for(lambda: "online offline" in " ".join(heard.texts(f"{root}/status")), "the camera to go")
        assert heard.texts(f"{NODE}/status") == ["online"]
        server.process.kill()
        heard.wait_until(f"{NODE}/status", "offline")
    assert not [topic for topic in broker.retained() if topic.endswith(("/events", "/alerts"))]


def test_a_new_mask_withdraws_the_retained_pictures(serve, broker, clips):
    def pictures():
        return {topic for topic in broker.retained() if topic.endswith(("/snapshot", "/thumbnail"))}

    server = serve(node="rack", alerts={"mqtt": {"url": broker.url}}, cameras={"gate": watching(clips["h264"])})
    wait_for(lambda: len(pictures()) == 2, "both pictures")
    server.patch("gate", enabled=False)
    assert len(pictures()) == 2
    server.patch("gate", privacy_masks=[[[0, 0], [1, 0], [1, 1]]])
    wait_for(lambda: not pictures(), "the pictures to go")


def test_switches_change_the_settings(serve, broker, clips):
    broker.publish(f"{GATE}/enabled/set", "OFF", retain=True)
    with broker.subscribe() as heard:
        alerts = {"mqtt": {"url": broker.url, "switches": True}, "rules": {"night/day": {}}}
        server = serve(node="rack", alerts=alerts, cameras={"gate": watching(clips["h264"])})
        heard.wait_until(f"{GATE}/status", "online")
        broker.publish(f"{GATE}/record/set", "sometimes")
        for topic, command, state in [
            (f"{GATE}/record", "Events", "events"),
            (f"{GATE}/detect", "off", "OFF"),
            (f"{NODE}/rules/night%2Fday/enabled", "false", "OFF"),
        ]:
            broker.publish(f"{topic}/set", command)
            heard.wait_until(topic, state)
        camera = server.get(camera_path("gate"))
        assert (camera["state"], camera["record"]) == ("online", "events")
        assert camera["detector"] == {"region": {"enabled": False}, "sweep": {"enabled": False}}
        assert server.get("/api/v1/alerts")["rules"]["night/day"]["enabled"] is False
        assert "manual, events, continuous" in server.log and server.stage(None, "mqtt.commands")["failed"] == 1

        broker.publish(f"{GATE}/detect/set", "ON")
        broker.publish(f"{GATE}/enabled/set", "OFF")
        assert "detector" not in server.wait_for_state("gate", "stopped")
        server.patch("gate", record="continuous")
        heard.wait_until(f"{GATE}/record", "continuous")

        change(server, mqtt={"switches": False})
        wait_for(lambda: not [topic for topic in entities(broker) if "/switch/" in topic], "the switches to go")
        server.stop()
        heard.wait_until(f"{NODE}/status", "offline")
    assert serve().get(camera_path("gate"))["enabled"] is False


def test_nothing_is_switched_until_that_is_allowed(serve, broker):
    def switches():
        return [topic for topic, entity in entities(broker).items() if "command_topic" in entity]

    mqtt, cameras = {"url": broker.url}, {"gate": watching(**IDLE, record="continuous")}
    server = serve(node="rack", alerts={"mqtt": mqtt | {"switches": True}}, cameras=cameras)
    wait_for(switches, "switches")
    server.stop()

    server = serve(node="rack", alerts={"mqtt": mqtt}, cameras=cameras)
    wait_for(lambda: not switches(), "the switches to be withdrawn")
    with broker.subscribe() as heard:
        broker.publish(f"{GATE}/record/set", "manual")
        # The broker keeps the order, so the answer to this shows that the command has had its turn.
        broker.publish("homeassistant/status", "online")
        wait_for(lambda: [each for each in heard.messages(f"{GATE}/record") if not each.retained], "a re-send")
    assert server.get(camera_path("gate"))["record"] == "continuous"
    assert "mqtt.commands" not in [stage["name"] for stage in server.get("/api/v1/stats")["stages"]]


def test_a_broker_that_hangs_is_not_connected_until_it_answers(serve, broker):
    server = serve(alerts={"mqtt": {"url": broker.url}})
    wait_for_broker(server)
    broker.server.process.send_signal(signal.SIGSTOP)
    wait_for_error(server, "stopped answering")
    assert server.get("/api/v1/alerts/status")["mqtt"]["connected"] is False
    broker.server.process.send_signal(signal.SIGCONT)
    wait_for_broker(server)


def test_home_assistant_finds_what_exists_and_nothing_else(serve, broker):
    alerts = {"mqtt": {"url": broker.url, "switches": True}, "rules": {"night": {}}}
    cameras = {name: watching(**IDLE) for name in ["a b", "a_b", "yard"]}
    server = serve(node="other", alerts=alerts, cameras=cameras)
    wait_for_broker(server)
    server.stop()
    others = broker.retained()
    server = serve(node="rack", alerts=alerts, cameras=cameras)
    wait_for_broker(server)

    found, retained = entities(broker), broker.retained()
    assert len(retained) == 2 * len(others) and len({each["unique_id"] for each in found.values()}) == len(found)
    assert len({each["device"]["identifiers"][0] for each in found.values()}) == 2 * (1 + len(cameras))
    for topic, entity in found.items():
        component = re.fullmatch(r"homeassistant/(\w+)/[\w-]+/[\w-]+/config", topic, re.ASCII)[1]
        assert set(entity) >= REQUIRED[component] | {"name", "origin"}
        assert all(each["topic"] in retained for each in entity.get("availability", []))
        has_no_state_yet = component in ("image", "event", "button") or entity["name"] == "Last visit"
        assert has_no_state_yet or entity["state_topic"] in retained

    with broker.subscribe() as heard:
        broker.publish("homeassistant/status", "online")
        configs = "homeassistant/+/+/+/config"
        wait_for(lambda: sum(not each.retained for each in heard.messages(configs)) == len(found) / 2, "a re-send")

    def mentions(camera):
        pairs = broker.retained().items()
        return [topic for topic, payload in pairs if f"{NODE}/cameras/{camera}/" in topic + payload.decode()]

    assert mentions("yard") and mentions("a b")
    server.http.delete(camera_path("yard")).raise_for_status()
    wait_for(lambda: not mentions("yard"), "a deleted camera to go")
    server.stop()
    server = serve(node="rack", alerts=alerts, cameras={"a_b": cameras["a_b"]})
    wait_for(lambda: not mentions("a b"), "a camera that left the file to go")
    assert mentions("a_b")
    change(server, mqtt=None)
    wait_for(lambda: broker.retained() == others, "all of this node to go")


def test_a_stalled_or_dead_broker_holds_up_nothing_and_is_found_again(serve, broker, rtsp):
    cameras = {name: watching(rtsp.url("h264")) for name in ["gate", "b", "c"]}
    server = serve(node="rack", alerts={"mqtt": {"url": broker.url}}, cameras=cameras)
    wait_for_broker(server)
    broker.server.process.send_signal(signal.SIGSTOP)
    wait_for(lambda: server.stage(None, "mqtt")["queued"] > 5, "messages to pile up")
    server.wait_for_frames("gate")
    stage = server.stage(None, "mqtt")
    assert balances(stage) and stage["running"] == 20 and server.stage(None, "alerts")["refused"] == 0

    broker.stop()
    wait_for_error(server, "refused")
    server.patch("gate", record="events")
    broker.start()
    wait_for_broker(server)
    retained = broker.retained()
    assert (retained[f"{NODE}/status"], retained[f"{GATE}/record"]) == (b"online", b"events") and entities(broker)
    stage = server.stage(None, "mqtt")
    assert balances(stage) and (stage["failed"], stage["evicted"]) == (20, 0)


def test_tls_and_logins_are_checked(serve, tmp_path, monkeypatch):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=broker -addext subjectAltName=IP:127.0.0.1"
    output_of("openssl", *request.split(), "-out", certificate, "-keyout", key)
    with Broker(tmp_path, login=("me", "p@ss 門"), tls=(certificate, key)) as broker:
        server = serve(alerts={"mqtt": {"url": broker.url, "username": "me", "password": "hunter2"}})
        wait_for_error(server, "certificate verify failed")
        server.stop()

        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        server = serve()
        wait_for_error(server, "login refused")
        assert "password" not in change(server, mqtt={"password": "p@ss 門"})["mqtt"]
        wait_for_broker(server)
        for url, cause in [
            (broker.url.replace("127.0.0.1", "localhost"), "host name verification failed"),
            (broker.url.replace("mqtts", "mqtt"), "mqtts://"),
            (f"mqtt://127.0.0.1:{free_port()}", "Connection refused"),
            (f"mqtts://127.0.0.1:{free_port()}", "refused or closed"),
        ]:
            change(server, mqtt={"url": url, "password": None})
            wait_for_error(server, cause)
        assert "hunter2" not in server.log


def test_a_refused_subscription_is_logged(serve):
    """Mosquitto's access list grants every subscription, so this broker is a mock."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(PATIENCE)
        server = serve(
            node="rack", alerts={"mqtt": {"url": f"mqtt://127.0.0.1:{listener.getsockname()[1]}", "switches": True}}
        )
        with listener.accept()[0] as client:
            client.settimeout(PATIENCE)
            assert b"MQTT\x04" in client.recv(4096)
            client.sendall(b"\x20\x02\x00\x00")  # CONNACK
            heard = b""
            while not (asked := re.search(rb"\x82.(..)\x00.watchword/rack/\+/\+/\+/set", heard, re.DOTALL)):
                more = client.recv(4096)
                assert more
                heard += more
            client.sendall(b"\x90\x03" + asked[1] + b"\x80")  # SUBACK, with a failure
            wait_for(lambda: f"refused the subscription to {NODE}/+/+/+/set" in server.log, "the warning")


def test_the_mode_the_snooze_and_a_doorbell_go_through_the_broker(serve, broker):
    alerts = {"mqtt": {"url": broker.url, "switches": True}, "rules": {"visits": {"types": ["visit"]}}}
    with broker.subscribe() as heard:
        server = serve(node="rack", alerts=alerts, cameras={"gate": IDLE})
        heard.wait_until(f"{NODE}/mode", "away")
        wait_for_broker(server)
        [select] = [each for each in entities(broker).values() if each["name"] == "Mode"]
        assert select["options"] == ["away", "home", "night"]
        broker.publish(select["command_topic"], "Night")
        heard.wait_until(select["state_topic"], "night")

        broker.publish(f"{GATE}/snooze/set", "60")
        [snooze] = wait_for(lambda: server.get("/api/v1/mode")["snoozes"], "the snooze")
        heard.wait_until(f"{GATE}/snooze", snooze["until"])
        broker.publish(f"{GATE}/trigger/set", "knock")
        wait_for(lambda: heard.json(f"{GATE}/visits"), "the visit")
        broker.publish(f"{GATE}/snooze/set", "0")
        broker.publish(f"{GATE}/trigger/set", "bell")
        [alert] = wait_for(lambda: heard.json(f"{GATE}/alerts"), "the alert")
        assert (alert["event_type"], alert["visit"]["triggers"]) == ("visits", ["knock", "bell"])


def test_the_storage_s_health_and_the_last_visit_are_states(serve, broker, tmp_path):
    second = {"second": {"path": str(tmp_path / "share")}}
    server = serve(node="rack", cameras={"gate": IDLE}, alerts={"mqtt": {"url": broker.url}}, storage=second)
    wait_for(lambda: broker.retained().get(f"{NODE}/storage") == b"problem", "the missing folder")
    (tmp_path / "share/watchword-footage").mkdir(parents=True)
    wait_for(lambda: broker.retained().get(f"{NODE}/storage") == b"ok", "the folder")
    server.http.post("/api/v1/cameras/gate/visits", json={"name": "doorbell"}).raise_for_status()
    last = wait_for(lambda: broker.retained().get(f"{GATE}/last_visit"), "the visit")
    assert last.decode() == server.get("/api/v1/visits")["visits"][0]["start"]
    assert {"Storage", "Last visit"} <= {entity["name"] for entity in entities(broker).values()}
