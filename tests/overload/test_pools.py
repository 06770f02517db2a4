"""The running server's pools grow, shrink, refuse and take new settings."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from bench.overload.elastic import asking, list_events
from bench.support.cameras import Relay
from bench.support.processes import wait_for
from bench.support.program import watchword
from tests.config.test_reload import hang_up
from tests.support.browser import chromium


@pytest.fixture
def relayed(postgres):
    """A relay, and the address of a new database behind it."""
    with Relay(postgres.port) as relay:
        yield relay, postgres.create().replace(f":{postgres.port}/", f":{relay.server_address[1]}/")


def pool(server, name="database"):
    return server.get("/api/v1/load")["pools"][name]


def sizes(server, name):
    load = pool(server, name)
    return load["threads"], load["core_threads"], load["max_threads"]


def test_the_pool_grows_for_a_slow_database_shrinks_afterwards_and_the_viewer_says_why(relayed, serve, require):
    relay, database = relayed
    server = serve(database=database, pools={"database": {"keep_alive": "500ms"}})
    assert sizes(server, "database") == (4, 4, 16)
    relay.delay = 0.1
    with asking(server, list_events, 12):
        wait_for(lambda: pool(server)["threads"] >= 10, "the pool to grow")
    relay.delay = 0
    wait_for(lambda: pool(server)["threads"] == 4, "the pool to shrink")
    last = pool(server)["decisions"][-1]
    assert (last["to"], last["reason"]) == (4, "idle")
    assert 'watchword_pool_max_threads{pool="database"} 16' in server.http.get("/metrics").text

    with chromium(require) as browser:
        page = browser.new_page()
        page.goto(f"{server.origin}/#/diagnostics")
        workers = page.get_by_role("region", name="Workers")
        expect(workers).to_contain_text("to 4 threads, as threads were idle")
        workers.get_by_label("Pool").select_option("passwords")
        expect(workers).to_contain_text("may have up to 1.")


def test_a_full_queue_refuses_with_a_time_to_retry(relayed, serve):
    relay, database = relayed
    server = serve(database=database, pools={"database": {"max_threads": 1, "queue_size": 2, "reject": "refuse"}})
    relay.delay = 0.2
    with ThreadPoolExecutor(12) as clients:
        replies = list(clients.map(lambda _: list_events(server.http), range(12)))
    refused = [reply for reply in replies if reply.status_code != 200]
    assert 0 < len(refused) == pool(server)["dropped"] < 12
    assert all(reply.status_code == 429 and int(reply.headers["Retry-After"]) >= 1 for reply in refused)


def test_a_reload_resizes_the_pools_and_a_key_that_goes_restores_the_default(serve, whisper_tiny, tmp_path):
    server = serve(speech={"model": str(whisper_tiny)}, pools={"speech": {"core_threads": 2, "max_threads": 8}})
    wait_for(lambda: sizes(server, "speech") == (2, 2, 8), "the speech pool's size")
    assert {"frames", "regions", "sweeps", "disk", "queries", "alerts", "onvif"} < server.get("/api/v1/load")[
        "pools"
    ].keys()

    file = tmp_path / "watchword.yml"
    settings = json.loads(file.read_text())
    wanted = {"speech": {"max_threads": 1}, "Disk": {"core_threads": 20}}
    assert "next start" not in hang_up(server, file, json.dumps(settings | {"pools": wanted}))
    wait_for(lambda: (sizes(server, "speech"), sizes(server, "disk")) == ((1, 1, 1), (20, 20, 20)), "the new sizes")
    hang_up(server, file, json.dumps(settings))
    wait_for(lambda: (sizes(server, "speech"), sizes(server, "disk")) == ((2, 2, 8), (4, 4, 16)), "the old sizes")


@pytest.mark.parametrize(
    ("pools", "cause"),
    [
        ("{frames: {max_threads: 2}}", "speech, database and disk"),
        ("{disk: {core_threads: 4, max_threads: 2}}", "more than max_threads"),
        ("{disk: {core_threads: 0}}", "256"),
        ("{disk: {reject: run_here}}", "drop_oldest"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, pools, cause):
    (tmp_path / "pools.yml").write_text(f"pools: {pools}\n")
    assert cause in watchword("check", "--config", tmp_path / "pools.yml", status=1).stderr
