"""Accounts on a test's server, and clients that use them."""

import httpx

from bench.support.processes import PATIENCE
from tests.support.description import check_reply

PASSWORD = "correct horse battery"


def stranger(server, **options):
    hooks = {"response": [check_reply]}
    return httpx.Client(base_url=server.origin, timeout=PATIENCE, trust_env=False, event_hooks=hooks, **options)


def log_in(client, name, password=PASSWORD, **options):
    return client.post("/api/v1/session", json={"name": name, "password": password}, **options)


def add_user(server, name, role="viewer", **more):
    server.http.post(
        "/api/v1/users", json={"name": name, "password": PASSWORD, "role": role, **more}
    ).raise_for_status()


def take_over(server):
    """Adds the first account, and logs the server's own client in to it."""
    add_user(server, "owner", "admin")
    log_in(server.http, "owner").raise_for_status()


def bearer(server, user, **limits):
    token = server.http.post("/api/v1/tokens", json={"user": user, **limits}).raise_for_status().json()["token"]
    return {"Authorization": f"Bearer {token}"}
