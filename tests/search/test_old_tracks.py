"""Tracks that an earlier version stored."""

import pytest

from bench.support.processes import wait_for
from tests.store.test_old_stores import HOMES, old_store  # noqa: F401


@pytest.mark.parametrize("home", HOMES)
def test_an_old_track_is_found_by_what_its_events_tell(serve, old_store, home):  # noqa: F811
    server = serve(**old_store(home, 2))
    query = {"zone": "porch", "size": "large", "area": "0.3,0.7,0.1,0.1"}
    [track] = wait_for(lambda: server.get("/api/v1/tracks", **query)["tracks"], "its description")
    assert (track["id"], track["colours"]) == (4, [])
    assert 4 in server.get(f"/api/v1/visits/{track['visit']}")["tracks"]
    assert server.get("/api/v1/tracks", similar_to=4)["tracks"] == []
