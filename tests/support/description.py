"""Holds replies to what the API's description says of them."""

import json
import re
import subprocess

from jsonschema import Draft202012Validator

from bench.support.processes import ROOT
from bench.support.program import PROGRAM

DESCRIPTION = json.loads(subprocess.check_output([ROOT / "scripts/openapi.sh", PROGRAM]))
OPERATIONS = [
    (method.upper(), path) for path, item in DESCRIPTION["paths"].items() for method in item if method != "parameters"
]
ERROR = {"$ref": "#/components/responses/Error"}


def check_json(value, schema):
    Draft202012Validator({"components": DESCRIPTION["components"], **schema}).validate(value)


def described_replies(request):
    """A route that is not described may only give an error."""
    for pattern, operations in DESCRIPTION["paths"].items():
        if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", pattern), request.url.raw_path.decode().partition("?")[0]):
            return operations.get(request.method.lower(), {}).get("responses", {})
    return {}


def check_reply(reply):
    described = ERROR if reply.is_error else described_replies(reply.request)[str(reply.status_code)]
    if "$ref" in described:
        described = DESCRIPTION["components"]["responses"][described["$ref"].rpartition("/")[2]]
    if "content" in described:
        content = described["content"][reply.headers["content-type"].partition(";")[0]]
        if "schema" in content:
            check_json(json.loads(reply.read()), content["schema"])
