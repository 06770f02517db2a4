"""Searches among a million tracks. The benchmark yields a table's rows, its heading first."""

import json
import random
import sqlite3
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import batched
from pathlib import Path

from bench.store.history import CAMERAS, MILLION, numbers
from bench.support.postgres import Postgres, psql
from bench.support.program import Json, Server
from bench.vision.offline import Rows

GAP_MS = 2500
SHAPES = 997
WITH_PATHS = 20_000
TRACKS = "/api/v1/tracks"
QUESTIONS: dict[str, tuple[str, Json]] = {
    "The first page": (TRACKS, {}),
    "A label": (TRACKS, {"label": "car"}),
    "A colour": (TRACKS, {"colour": "red"}),
    "Red cars going left on one camera": (
        TRACKS,
        {"colour": "red", "label": "car", "direction": "left", "camera": "camera3"},
    ),
    "A small area": (TRACKS, {"camera": "camera3", "area": "0.5,0.5,0.03,0.03"}),
    "A common word": (TRACKS, {"q": "hello"}),
    "A word said once": (TRACKS, {"q": "zeppelin"}),
    "What none matches": (TRACKS, {"colour": "red", "zone": "attic"}),
    "Find similar": (TRACKS, {"similar_to": 501}),
    "A camera's heat map": ("/api/v1/cameras/camera3/heatmap", {}),
}


def shapes(blob: str) -> Iterator[str]:
    """Rows of random traits, which the tracks take in turn."""
    chance = random.Random(1)
    for number in range(SHAPES):
        colour, y = chance.randrange(11), chance.randrange(256)
        marks = 1 << colour | 1 << 16 + chance.randrange(3) | 1 << 20 + chance.randrange(4)
        trail = bytes(value for x in range(0, 256, 4) for value in (x, y))
        blobs = (blob.format(data.hex()) for data in [bytes([colour]), trail, chance.randbytes(102)])
        yield f"({number}, {marks}, {255 << 8 * min(6, y * 7 // 255)}, {', '.join(blobs)})"


def filling(count: int, end_ms: int, postgres: bool) -> Iterator[str]:
    kind, blob = ("bytea", "decode('{}', 'hex')") if postgres else ("blob", "x'{}'")
    yield f"""CREATE TABLE shapes (
        shape int PRIMARY KEY, marks int, cells bigint, colours {kind}, trail {kind}, look {kind})"""
    yield from ("INSERT INTO shapes VALUES " + ",".join(rows) for rows in batched(shapes(blob), 100))
    yield f"""{numbers(count)}
        INSERT INTO events (id, time_ms, camera, type, track, label, score, box_left, box_top, box_width, box_height)
        SELECT n, {end_ms} - ({count} - n) * {GAP_MS}, 'camera' || (n % {CAMERAS}), 'object.end', n,
               CASE n % 5 WHEN 0 THEN 'car' ELSE 'person' END, 0.8, 0.1, 0.2, 0.3, 0.4 FROM series"""
    tones = ", ".join(f"id * 7919 % {prime}" for prime in [97, 41, 43, 89, 37, 47])
    yield f"""INSERT INTO track_traits (event, camera, end_ms, label, stay_ms, marks, cells, zones, colours, trail,
                                        look, upper_l, upper_a, upper_b, lower_l, lower_a, lower_b)
        SELECT id, camera, time_ms, label, 12800, marks, cells, ',"porch"', colours, trail, look, {tones}
        FROM events CROSS JOIN shapes WHERE shape = id % {SHAPES}"""
    path = json.dumps([[200 * step, 0.1234, 0.2345, 0.0456, 0.1567] for step in range(64)])
    yield f"""INSERT INTO tracks SELECT id, time_ms - 12800,
        CASE WHEN id > {count - WITH_PATHS} THEN '{path}' ELSE '[[0,0.1,0.2,0.3,0.4]]' END, '["porch"]', '[]'
        FROM events"""
    yield """INSERT INTO visits (id, camera, start_ms, end_ms, raised_ms, revision, details)
        SELECT id, camera, time_ms - 12800, time_ms, time_ms, 1, '{}' FROM events"""
    yield "INSERT INTO visit_terms SELECT '#' || id, camera, start_ms, id FROM visits"
    word = "CASE id WHEN 21 THEN 'zeppelin' ELSE 'hello' END"
    yield f"""INSERT INTO events (id, time_ms, camera, type, text, folded)
        SELECT id + {count}, time_ms - 1000, camera, 'speech', {word}, ' ' || {word} || ' '
        FROM events WHERE id % 21 = 0"""
    yield f"INSERT INTO terms SELECT substr(text, 1, 4), time_ms, id FROM events WHERE id > {count}"
    yield "DROP TABLE shapes"


def timed(server: Server, path: str, query: Json) -> str:
    replies = [server.http.get(path, params=query).raise_for_status() for _ in range(7)]
    found = replies[0].json()["tracks"]
    median = statistics.median(1000 * reply.elapsed.total_seconds() for reply in replies)
    return f"{median:.0f} ({found if isinstance(found, int) else len(found)})"


def measure(count: int, url: str | None) -> list[str]:
    statements = filling(count, round(time.time() * 1000), url is not None)
    with tempfile.TemporaryDirectory() as name:
        with Server(folder := Path(name), configuration={"database": url}):
            pass
        if url:
            psql(url, "SET session_replication_role = replica", *statements, "VACUUM ANALYZE", "CHECKPOINT")
        else:
            with closing(sqlite3.connect(folder / "data/watchword.db")) as database:
                database.executescript(";".join(["PRAGMA cache_size = -500000; PRAGMA synchronous = OFF", *statements]))
        with Server(folder) as server:
            return [timed(server, *asked) for asked in QUESTIONS.values()]


def tracks(count: int = MILLION) -> Rows:
    """Milliseconds over HTTP among a million tracks, the median of 7, and in brackets how many tracks were given.

    Eight cameras make them in 29 days, with random traits. Only the newest 20,000 have paths of the full 64 points.
    """
    in_sqlite = measure(count, None)
    with Postgres() as postgres:
        in_postgres = measure(count, postgres.create())
    yield "Request", "SQLite", "PostgreSQL"
    yield from zip(QUESTIONS, in_sqlite, in_postgres, strict=True)
