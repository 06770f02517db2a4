"""The ledger, the metrics and the API's description."""

import json
import re

from jsonschema import Draft202012Validator
from prometheus_client.parser import text_string_to_metric_families

from bench.support.program import balances
from tests.support.description import DESCRIPTION
from tests.support.scene import watching


def test_the_ledger_balances_in_every_sample(server):
    server.wait_for_frames("h264")
    for _ in range(20):
        stages = server.get("/api/v1/stats")["stages"]
        assert [stage for stage in stages if not balances(stage)] == []
    ours = {stage["name"]: stage for stage in stages if stage["camera"] == "h264"}
    assert ours.keys() >= {"decode", "motion", "detect.region", "detect.sweep"}
    for latency in [ours["decode"]["run_ms"], server.figures("h264")["frame_age_ms"]]:
        assert 0 < latency["p50"] <= latency["p95"] <= latency["p99"] <= latency["max"]


def test_prometheus_reads_the_same_counts_whatever_a_camera_is_called(serve, clips):
    name = 'the "back\\side" 门'
    server = serve(cameras={name: watching(clips["h264"])})
    server.wait_for_frames(name)
    before = server.stage(name, "motion")["completed"]
    families = text_string_to_metric_families(server.http.get("/metrics").text)
    values = {
        sample.name: sample.value
        for family in families
        for sample in family.samples
        if sample.labels in ({"camera": name}, {"camera": name, "stage": "motion"})
    }
    assert before <= values["watchword_stage_completed_total"] <= server.stage(name, "motion")["completed"]
    assert values["watchword_camera_online"] == 1
    assert values["watchword_camera_frame_age_seconds_count"] >= before


def test_the_description_is_served_and_its_schemas_are_sound(server):
    assert server.get("/api/v1/openapi.json") == DESCRIPTION
    for schema in DESCRIPTION["components"]["schemas"].values():
        Draft202012Validator.check_schema(schema)


def test_the_description_is_whole():
    operations = [operation for item in DESCRIPTION["paths"].values() for operation in item.values()]
    assert len({operation["operationId"] for operation in operations}) == len(operations) >= 78
    named = set(re.findall(r"#/components/schemas/(\w+)", json.dumps(DESCRIPTION)))
    assert named <= DESCRIPTION["components"]["schemas"].keys()


def test_a_wrong_route_or_method_is_told_apart(server):
    assert server.http.get("/api/v1/camera").status_code == 404
    reply = server.http.post("/api/v1/cameras/h264")
    assert (reply.status_code, reply.headers["allow"]) == (405, "GET, PUT, PATCH, DELETE")
