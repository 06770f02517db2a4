"""Requests that Schemathesis makes from the API's description, right and wrong. SCHEMATHESIS_EXAMPLES asks for more."""

import os
from contextlib import ExitStack, suppress
from unittest import SkipTest

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.errors import Unsatisfiable
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from bench.support.processes import free_port
from tests.conftest import start_server
from tests.support.description import OPERATIONS
from tests.support.scene import watching

EXAMPLES = int(os.environ.get("SCHEMATHESIS_EXAMPLES", "8"))
ADDRESS_KEYS = {"url", "analysis_url", "onvif_url", "address", "endpoint"}


def kept_on_loopback(value, closed):
    """Every address that the server might connect to becomes that of a closed port."""
    if isinstance(value, list):
        return [kept_on_loopback(item, closed) for item in value]
    if not isinstance(value, dict):
        return value
    if "preset" in value:  # Some have an address of their own.
        value = value | {"url": closed}
    return {key: closed if key in ADDRESS_KEYS else kept_on_loopback(item, closed) for key, item in value.items()}


@pytest.fixture(scope="module")
def fuzzed(tmp_path_factory, rtsp, whisper_tiny):
    with ExitStack() as stack:
        folder = tmp_path_factory.mktemp("fuzzed")
        server = start_server(stack, folder, token="a-long-random-text", speech={"model": str(whisper_tiny)})
        server.http.headers["Authorization"] = "Bearer a-long-random-text"
        server.wait_for_models()
        yield server, schemathesis.openapi.from_dict(server.get("/api/v1/openapi.json"))


def no_internal_error(context, response, case):
    """503 and 504 are the described answers for a camera that is away, and for a missed deadline."""
    return None if response.status_code in {503, 504} else not_a_server_error(context, response, case)


@pytest.mark.parametrize(("method", "path"), [each for each in OPERATIONS if not each[1].endswith((".mjpg", ".ts"))])
def test_schemathesis_finds_no_internal_error_and_no_mismatch(fuzzed, rtsp, method, path):
    server, schema = fuzzed
    server.put("gate", **watching(rtsp.url("h264")))
    closed = f"http://127.0.0.1:{free_port()}"
    operation, modes = schema[path][method], schemathesis.GenerationMode
    conformance = [checks.status_code_conformance, checks.content_type_conformance, checks.response_schema_conformance]

    for mode in [modes.POSITIVE, modes.NEGATIVE]:

        @given(operation.as_strategy(generation_mode=mode))
        @settings(
            max_examples=EXAMPLES,
            derandomize=True,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        def attempt(case):
            # With no address, discovery would ask the whole network.
            if path.endswith("/discover"):
                case.body, case.media_type = {"address": "not an address!"}, "application/json"
            else:
                case.body = kept_on_loopback(case.body, closed)
            if path.startswith("/api/v1/cameras/") and len(str(case.path_parameters.get("id"))) % 3:
                case.path_parameters["id"] = "gate"
            response = case.call(
                base_url=server.origin,
                headers={"Authorization": server.http.headers["Authorization"]},
                proxies={"http": ""},
            )
            case.validate_response(response, checks=[no_internal_error, *conformance])

        with suppress(SkipTest, Unsatisfiable):  # An operation with no inputs has no wrong ones.
            attempt()
