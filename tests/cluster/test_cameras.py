"""Cameras that nodes on one database share. The scene's box crosses the line once in each of its loops."""

import hmac
import json
import ssl
import time
from base64 import b64encode
from collections import Counter
from hashlib import sha256
from urllib.parse import quote

import httpx

from bench.support.cameras import Relay
from bench.support.failover import footage_gaps, intervals
from bench.support.footage import (
    ALL_TIME,
    complaints,
    is_run_of_loop,
    picture_hashes,
    probe,
    recorded_seconds,
    recordings,
    save_clip,
    seconds_of,
)
from bench.support.postgres import psql
from bench.support.processes import PATIENCE, free_port, wait_for
from bench.support.program import watchword
from tests.access.test_tls import make_certificate
from tests.support.accounts import add_user, bearer, stranger, take_over
from tests.support.scene import SECONDS, jpeg_size, watching


def wait_for_crossings(node, more=1):
    wanted = len(node.events(type="line.cross")) + more
    wait_for(lambda: len(node.events(type="line.cross")) >= wanted, "crossings")


def states(node):
    return {each["name"]: each["state"] for each in node.get("/api/v1/nodes")["nodes"]}


def problems(node):
    return {(each["kind"], each["subject"]) for each in node.get("/api/v1/health")["problems"]}


def timeline(node):
    [first, *_] = recordings(node, "gate")
    return node.get(
        "/api/v1/cameras/gate/timeline", **{"from": first["start"], "to": f"{first['start'][:10]}T23:59:59.999Z"}
    )


def test_any_node_serves_any_camera_and_shares_all_settings(cluster, rtsp, clips, tmp_path):
    nodes = cluster()
    for name in ["門 1", "gate", "yard"]:
        nodes.any().put(name, **watching(rtsp.url("h264"), record="manual"))
    wait_for(lambda: len({nodes.owner(name) for name in ["門 1", "gate", "yard"]}) == 3, "a camera on each node")
    owner = nodes.owner("gate")
    other = nodes.any(but=owner)
    assert "gate" not in [each["id"] for each in other.get("/api/v1/stats")["cameras"]]

    assert other.http.post("/api/v1/cameras/gate/recording").json()["manual"]
    for node in nodes.nodes.values():
        node.wait_for_state("門 1", "online")
        assert jpeg_size(node.http.get("/api/v1/cameras/門 1/snapshot.jpg?width=160").content) == (160, 120)
    assert "#EXTINF" in other.http.get("/api/v1/cameras/gate/hls/index.m3u8").text
    with other.live() as socket:
        heard = set()
        while len(heard) < 6:
            message = json.loads(socket.recv(PATIENCE))
            if message["kind"] in {"tracks", "event"}:
                heard.add((message["kind"], message.get("event", message)["camera"]))
    wait_for(lambda: recorded_seconds(other, "gate") > 2, "footage")
    assert {each["node"] for each in recordings(other)} == {owner}
    assert is_run_of_loop(
        picture_hashes(save_clip(other, "gate", tmp_path / "clip.mp4")), picture_hashes(clips["h264"])
    )
    assert not complaints(str(httpx.URL(f"{other.origin}/api/v1/cameras/gate/clip.m3u8", params=ALL_TIME)))

    # No change is lost, though each goes to another node.
    for index, node in enumerate([*nodes.nodes.values()] * 2):
        node.patch("yard", lines={f"line{index}": {"from": [0, 0], "to": [1, 1]}})
    wait_for(lambda: all(len(node.get("/api/v1/cameras/yard")["lines"]) == 7 for node in nodes.nodes.values()), "lines")

    take_over(other)
    add_user(other, "guest", cameras=["gate"])
    key = bearer(other, "guest")
    # Until it has heard of the first account, a node on loopback is open.
    wait_for(lambda: nodes.nodes[owner].get("/api/v1/session")["login"] == "account", "the accounts")
    with stranger(nodes.nodes[owner], headers=key) as guest:
        assert [guest.get(f"/api/v1/cameras/{name}/snapshot.jpg").status_code for name in ["gate", "yard"]] == [
            200,
            403,
        ]
    with other.websocket("/api/v1/cameras/gate/video", additional_headers=key) as socket:
        assert json.loads(socket.recv(PATIENCE))["kind"] == "format"
        assert [socket.recv(PATIENCE)[4:8] for _ in range(2)] == [b"ftyp", b"moof"]
        other.http.delete("/api/v1/users/guest").raise_for_status()
        wait_for(lambda: socket.protocol.close_code, "the socket to close with the account")
    assert other.http.get("/node/footage").status_code == 403
    assert other.http.get("/api/v1/cameras", headers={"X-Watchword-Node": "AAAA %7B%7D"}).status_code == 401


def test_nodes_with_tls_know_each_other_by_their_keys(cluster, rtsp, tmp_path):
    nodes, trust = cluster(0), ssl.create_default_context()
    for name in ["node1", "node2"]:
        tls = make_certificate(tmp_path, name)
        trust.load_verify_locations(tls["certificate"])
        node = nodes.start(name, tls=tls, cameras={"gate": watching(rtsp.url("h264"), record="continuous")})
        node.http = stranger(node, verify=trust)
    other = nodes.any(but=nodes.owner("gate"))
    wait_for(lambda: recorded_seconds(other, "gate") > 1, "footage")
    assert jpeg_size(other.http.get("/api/v1/cameras/gate/snapshot.jpg").content) == (320, 240)
    assert not complaints(save_clip(other, "gate", tmp_path / "clip.mp4"))


class Wire(Relay):
    """Keeps what one node sends to another."""

    sent = b""

    def refusal(self, sent):
        self.sent += sent


def test_nodes_without_tls_still_encrypt_and_sign_what_they_pass(cluster, rtsp):
    nodes = cluster(0, cameras={"gate": watching(rtsp.url("h264"))})
    with Wire(nodes.ports["node1"]["http"]) as wire:
        address = f"127.0.0.1:{wire.server_address[1]}"
        holder = nodes.start("node1", cluster={"address": address})
        other = nodes.start("node2")
        holder.wait_for_state("gate", "online")
        # The holder gets as far as saying that the camera cannot be steered only if the body is signed.
        moved = other.http.post("/api/v1/cameras/gate/ptz/move", json={"mode": "relative", "pan": 0.1})
        assert (moved.status_code, "onvif_url" in moved.text) == (409, True)
        assert wire.sent
        assert not any(word in wire.sent for word in [b"relative", b"x-watchword-node"])

    [node] = [each["id"] for each in holder.get("/api/v1/nodes")["nodes"] if each["self"]]
    key = psql(nodes.database, "SELECT value FROM settings WHERE key = 'node-key'")
    target, body = "/api/v1/cameras/gate/ptz/move", b'{"mode": "relative", "pan": 0.1}'
    claims, digest = quote(json.dumps({"time": int(time.time() * 1000), "admin": True})), sha256(body).hexdigest()
    signature = hmac.digest(key.encode(), "\n".join([node, "POST", target, digest, claims]).encode(), "sha256")
    headers = {"x-watchword-node": f"{b64encode(signature).decode()} {claims}", "x-watchword-body": digest}
    with httpx.Client(verify=False, trust_env=False, timeout=PATIENCE) as client:
        secured = holder.origin.replace("http", "https")
        for origin, content, status in [
            (secured, body, 409),
            (secured, body.replace(b"0.1", b"0.9"), 401),
            (secured, b"", 401),
            (holder.origin, body, 401),
        ]:
            assert client.post(origin + target, headers=headers, content=content).status_code == status
        assert "http://" in client.get(secured + "/api/v1/cameras").text


def test_health_on_one_node_shows_what_is_wrong_on_another(cluster):
    nodes = cluster(1)
    nodes.start("node2", cameras={"gate": watching(f"rtsp://127.0.0.1:{free_port()}/gone")})
    healthy = nodes.nodes["node1"]
    wait_for(lambda: {("node.file_differs", "node2"), ("camera.offline", "node2")} <= problems(healthy), "its problems")
    nodes.nodes.pop("node2").stop()
    wait_for(
        lambda: [kind for kind, subject in problems(healthy) if subject == "node2"] == ["node.stopped"], "its stop"
    )


def test_a_camera_outlives_its_owner_killed_frozen_or_stopped(cluster, rtsp, tmp_path):
    nodes = cluster(cameras={"gate": watching(rtsp.url("h264"))})
    first = nodes.owner("gate")
    other = nodes.any(but=first)
    other.http.post("/api/v1/cameras/gate/recording").raise_for_status()
    wait_for(lambda: recorded_seconds(other, "gate") > 2, "footage")
    span = {"from": recordings(other)[0]["start"], "to": recordings(other)[0]["end"]}

    nodes.kill(first)
    second = nodes.owner("gate")
    assert states(other)[first] == "down"
    wait_for(lambda: ("node.down", first) in problems(other), "health to name the node")
    assert other.get("/api/v1/cameras/gate")["recorder"]["manual"]
    assert [each["node"] for each in timeline(other)["out_of_reach"]] == [first]
    assert other.http.get("/api/v1/cameras/gate/clip.mp4", params=span).status_code == 503
    witness = nodes.start(first)
    wait_for(lambda: other.http.get("/api/v1/cameras/gate/clip.mp4", params=span).is_success, "the old footage")

    with nodes.frozen(second):
        third = nodes.owner("gate")
        wait_for_crossings(witness)
    assert nodes.owner("gate") == third
    wait_for_crossings(witness)
    assert min(intervals(witness, "gate")) > SECONDS / 2

    gaps = footage_gaps(witness, "gate")
    assert nodes.nodes.pop(third).stop() == 0
    last = nodes.nodes[nodes.owner("gate")]
    nodes.start(third)
    wait_for(lambda: all(each["reachable"] for each in recordings(last)), "all footage")
    assert len(footage_gaps(last, "gate")) <= len(gaps)
    assert not complaints(save_clip(last, "gate", tmp_path / "clip.mp4"))
    for name in nodes.nodes:
        watchword("check", "--config", tmp_path / name / "watchword.yml")


def test_a_restart_of_the_database_moves_and_loses_nothing(cluster, postgres, rtsp):
    names = ["a", "b", "c"]
    nodes = cluster(cameras={name: watching(rtsp.url("h264"), record="continuous") for name in names})
    wait_for(lambda: len({nodes.owner(name) for name in names}) == 3, "a camera on each node")
    owners = {name: nodes.owner(name) for name in names}
    wait_for(
        lambda: all(len(node.get("/api/v1/stats")["cameras"]) == 1 for node in nodes.nodes.values()),
        "the handovers to end",
    )
    epochs, gaps = (
        psql(nodes.database, "SELECT count(*) FROM leases"),
        [len(footage_gaps(nodes.any(), name)) for name in names],
    )
    stale = [node.stage(None, "events")["stale"] for node in nodes.nodes.values()]
    with postgres.outage():
        # Longer than a lease.
        nodes.nodes[owners["a"]].wait_for_frames("a", 100)
        assert nodes.any(but=owners["a"]).http.get("/api/v1/cameras/a/snapshot.jpg").status_code == 200
    for node in nodes.nodes.values():
        wait_for(lambda node=node: node.get("/api/v1/stats")["database"]["spooled"] == 0, "the spool to empty")
        spool = node.stage(None, "events.spool")
        assert spool["completed"] == spool["offered"] > 0 == spool["stale"]
    assert [node.stage(None, "events")["stale"] for node in nodes.nodes.values()] == stale
    assert {name: nodes.owner(name) for name in names} == owners
    assert psql(nodes.database, "SELECT count(*) FROM leases") == epochs
    assert [len(footage_gaps(nodes.any(), name)) for name in names] == gaps


def test_a_node_that_is_cut_off_records_on_and_adds_no_duplicate(cluster, postgres, rtsp, tmp_path):
    nodes = cluster(0, cameras={"gate": watching(rtsp.url("h264"), record="continuous")})
    with Relay(postgres.port) as wire:
        lonely = nodes.start("node1", database=nodes.database.replace(str(postgres.port), str(wire.server_address[1])))
        other = nodes.start("node2")
        assert nodes.owner("gate") == "node1"
        wire.mode = "drop"
        wait_for(lambda: other.get("/api/v1/cameras/gate")["node"] == "node2", "the camera to move")
        wait_for_crossings(other)
        assert lonely.get("/api/v1/cameras/gate")["recorder"]["active"]
        wire.mode = "pass"
        assert nodes.owner("gate") == "node2"
        wait_for(lambda: lonely.get("/api/v1/stats")["database"]["spooled"] == 0, "the spool to empty")
        spool = lonely.stage(None, "events.spool")
        assert spool["completed"] > spool["stale"] > 0
        assert min(intervals(other, "gate")) > SECONDS / 2
        wait_for(lambda: states(other)["node1"] == "up" and not footage_gaps(other, "gate"), "both nodes' footage")

        # The overlap is played once.
        assert Counter(each["node"] for each in recordings(other)).keys() == {"node1", "node2"}
        [span] = timeline(other)["spans"]
        clip = save_clip(other, "gate", tmp_path / "clip.mp4", {"from": span["start"], "to": span["end"]})
        assert not complaints(clip)
        assert float(probe(clip)["format"]["duration"]) < seconds_of(span["end"]) - seconds_of(span["start"]) + 2

        [gone] = [each["id"] for each in other.get("/api/v1/nodes")["nodes"] if not each["self"]]
        assert other.http.delete(f"/api/v1/nodes/{gone}").status_code == 409
        nodes.nodes.pop("node1").stop()
    wait_for(lambda: other.http.delete(f"/api/v1/nodes/{gone}").status_code == 204, "the node to be forgotten")
    wait_for(lambda: {each["node"] for each in recordings(other)} == {"node2"}, "its footage to be forgotten")
