"""Speech through HAProxy, and batch jobs."""

import base64
import re
import socket
import sqlite3
import struct
from collections import Counter
from contextlib import closing

import pytest
from google.protobuf.empty_pb2 import Empty
from google.protobuf.unknown_fields import UnknownFieldSet

from bench.support.failover import restart_in_turn, run_batches_through_kills, speech_load
from bench.support.processes import PATIENCE, ffmpeg, output_of, wait_for
from bench.support.whisper import JFK
from tests.server.test_grpc import Client
from tests.support.accounts import add_user, bearer, stranger, take_over
from tests.support.receivers import WebhookReceiver

JOBS = "/api/v1/transcriptions"
RATE, UTILISATION = 6, 9  # Fields of xds.data.orca.v3.OrcaLoadReport.


@pytest.fixture(scope="module")
def short_clip(tmp_path_factory, shared_data):
    """Larger than HAProxy's buffer, so that it cannot be sent again."""
    clip = tmp_path_factory.mktemp("short") / "clip.wav"
    ffmpeg("-t", 2.4, "-i", JFK, clip)
    return clip


def agent_says(port):
    with socket.create_connection(("127.0.0.1", port), PATIENCE) as agent:
        return agent.makefile().readline()


def orca_report(node, folder):
    """Its doubles, by field number. gRPC's own clients keep this trailer to themselves."""
    (folder / "empty").write_bytes(bytes(5))
    curl = ["curl", "-sS", "--noproxy", "*", "--http2-prior-knowledge", "-D-", "-o", folder / "reply"]
    curl += ["-Hcontent-type: application/grpc", "-Hte: trailers", "--data-binary", f"@{folder / 'empty'}"]
    head = output_of(*curl, f"http://{node.grpc}/grpc.health.v1.Health/Check")
    report = Empty.FromString(base64.b64decode(re.findall(r"endpoint-load-metrics-bin: (\S+)", head)[0] + "=="))
    fields = [each for each in UnknownFieldSet(report) if each.wire_type == 1]
    return {each.field_number: struct.unpack("d", struct.pack("Q", each.data))[0] for each in fields}


def test_a_rolling_restart_fails_no_request(cluster, whisper_tiny, short_clip, tmp_path):
    nodes = cluster(speech={"model": str(whisper_tiny)})
    balancer = nodes.balancer()
    balancer.wait_for_speech(*nodes.nodes)
    assert agent_says(nodes.ports["node1"]["agent"]).startswith("ready up ")
    with speech_load(balancer, short_clip, clients=3) as statuses:
        restart_in_turn(nodes, balancer)
    assert statuses.keys() == {200}

    client = Client(balancer.grpc)
    with client.channel:
        assert "fellow" in client.transcribe({"audio": short_clip.read_bytes()}, timeout=PATIENCE).text
    report = orca_report(nodes.nodes["node1"], tmp_path)
    assert report[RATE] > 0 and report[UTILISATION] > 0


def test_each_batch_job_ends_once_though_nodes_are_killed(cluster, whisper_tiny, short_clip):
    with WebhookReceiver() as receiver:
        alerts = {"webhooks": {"done": receiver.settings}}
        nodes = cluster(speech={"model": str(whisper_tiny)}, alerts=alerts)
        balancer = nodes.balancer()
        balancer.wait_for_speech(*nodes.nodes)
        jobs = run_batches_through_kills(nodes, balancer, [short_clip] * 30, kills=2, webhook="done")
        assert all("fellow" in job["result"]["text"] for job in jobs)
        assert max(job["attempts"] for job in jobs) > 1

        # A receiver may be told twice by a node that dies, but then under one id.
        def told():
            return {(each.payload["data"]["id"], each.headers["webhook-id"]) for each in receiver.requests}

        wait_for(lambda: len(told()) >= len(jobs), "the webhooks", 2 * PATIENCE)
        assert Counter(job for job, _ in told()) == Counter(job["id"] for job in jobs)


def test_batches_work_on_one_node_with_sqlite(serve, whisper_tiny, shared_data, tmp_path):
    # With no model yet, jobs can only wait.
    server = serve(speech={"model": str(tmp_path / "absent"), "max_upload": "3MB"})
    take_over(server)
    add_user(server, "clerk")
    key = bearer(server, "clerk")
    ffmpeg("-i", JFK, "-ar", 48000, "-ac", 2, tmp_path / "pieces.wav")

    def submit(sound, headers=key, **fields):
        return server.http.post(JOBS, files={"file": sound}, data=fields, headers=headers)

    def stored_sounds():
        with closing(sqlite3.connect(tmp_path / "data/watchword.db")) as database:
            return database.execute("SELECT count(DISTINCT sound) FROM batch_pieces").fetchone()[0]

    sound = (tmp_path / "pieces.wav").read_bytes()
    repeatable = key | {"Idempotency-Key": "one"}
    job = submit(sound, repeatable, response_format="srt", words="true").json()
    assert (job["status"], job["bytes"]) == ("queued", len(sound))
    assert submit(sound, repeatable).json()["id"] == job["id"]
    broken, cancelled, owners = submit(b"<html>").json(), submit(sound).json(), submit(b"?", {}).json()
    assert server.http.delete(f"{JOBS}/{cancelled['id']}").status_code == 204
    refusals = [submit(b""), submit(sound * 2), submit(sound, webhook="http://127.0.0.1/"), submit(sound, words="?")]
    assert [each.status_code for each in refusals] == [400, 413, 400, 400]
    wait_for(lambda: stored_sounds() == 3, "the sound of refused and cancelled jobs to go")
    server.process.kill()
    server.process.wait()

    server = serve(speech={"model": str(whisper_tiny)})
    with stranger(server, headers=key) as clerk:
        result = wait_for(lambda: clerk.get(f"{JOBS}/{job['id']}").json().get("result"), "the result")
        assert "your country" in result["text"] and " --> " in result["subtitles"] and result["words"]
        assert (
            wait_for(lambda: clerk.get(f"{JOBS}/{broken['id']}").json().get("error"), "the error")["code"] == "invalid"
        )
        assert {each["id"] for each in clerk.get(JOBS).json()["transcriptions"]} == {job["id"], broken["id"]}
        assert clerk.get(f"{JOBS}/{owners['id']}").status_code == 404
    wait_for(lambda: stored_sounds() == 0, "the sound to go")
