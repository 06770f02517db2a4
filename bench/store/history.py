"""Queries on a large store. The benchmark yields a table's rows, its heading first."""

import sqlite3
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from pathlib import Path

from bench.support.footage import spelled
from bench.support.postgres import Postgres, psql
from bench.support.program import Json, Server
from bench.support.whisper import librispeech, true_texts
from bench.vision.offline import Rows

CAMERAS = 8
DAY_MS = 86_400_000
MONTH_MS = 30 * DAY_MS
MILLION = 1_000_000
ONE_IN_SPOKEN = 21
RARE_WORD = "zeppelin"


def numbers(count: int) -> str:
    return (
        f"WITH RECURSIVE series (n) AS (SELECT CAST(1 AS bigint) UNION ALL SELECT n + 1 FROM series WHERE n < {count})"
    )


def terms_of(text: str) -> list[str]:
    """As the store indexes a text."""
    stems = [word[:4] for word in text.split()]
    return stems + [" ".join(pair) for pair in pairwise(stems)]


def sentence_statements() -> Iterator[str]:
    """The first sentence is said only once, in the oldest utterance."""
    texts = [text.lower().replace("'", "") for text in [RARE_WORD, *true_texts(librispeech())]]
    yield "CREATE TABLE said (sentence int PRIMARY KEY, text text); CREATE TABLE parts (sentence int, term text)"
    yield "INSERT INTO said VALUES " + ",".join(f"({number}, '{text}')" for number, text in enumerate(texts))
    terms = {f"({number}, '{term}')" for number, text in enumerate(texts) for term in terms_of(text)}
    yield "INSERT INTO parts VALUES " + ",".join(sorted(terms))


def filling(months: int, end_ms: int) -> Iterator[str]:
    """Statements for either database. Each month has a million events, and a recording a minute from each camera."""
    count, start = months * MILLION, end_ms - months * MONTH_MS
    time_of = f"{start} + n * {MONTH_MS // MILLION}"
    kinds = ["motion.start", "motion.end", "object.start", "object.end", "zone.enter", "zone.exit", "line.cross"]
    kind = "CASE n % 7 " + " ".join(f"WHEN {number} THEN '{name}'" for number, name in enumerate(kinds)) + " END"
    sentence = f"CASE n WHEN {ONE_IN_SPOKEN} THEN 0 ELSE 1 + n / {ONE_IN_SPOKEN * CAMERAS} % {len(librispeech())} END"
    yield from sentence_statements()
    yield f"""{numbers(count)}
        INSERT INTO events (id, uid, time_ms, camera, type, track, label, score, box_left, box_top, box_width,
                            box_height, zone, line, direction, text, folded)
        SELECT n, n, {time_of}, 'camera' || (n % {CAMERAS}), CASE WHEN text IS NULL THEN {kind} ELSE 'speech' END,
               CASE WHEN n % 7 > 1 THEN n / 7 END,
               CASE WHEN n % 7 < 2 THEN NULL WHEN n % 1009 = 0 THEN 'cat' WHEN n % 5 = 0 THEN 'car' ELSE 'person' END,
               0.8, 0.1, 0.2, 0.3, 0.4, CASE WHEN n % 7 IN (4, 5) THEN 'porch' END,
               CASE n % 7 WHEN 6 THEN 'door' END, CASE n % 7 WHEN 6 THEN 'left_to_right' END, text, ' ' || text || ' '
        FROM series LEFT JOIN said ON sentence = CASE n % {ONE_IN_SPOKEN} WHEN 0 THEN {sentence} END"""
    yield f"""{numbers(count // ONE_IN_SPOKEN)} INSERT INTO terms SELECT term, {time_of}, n
        FROM (SELECT n * {ONE_IN_SPOKEN} AS n FROM series) AS spoken
        JOIN parts ON sentence = {sentence} ORDER BY 1, 2"""
    yield "INSERT INTO terms SELECT '@' || camera, time_ms, id FROM events WHERE text IS NOT NULL"
    minute = f"{start} + (n - 1) / {CAMERAS} * 60000"
    yield f"""{numbers(months * CAMERAS * MONTH_MS // 60_000)}
        INSERT INTO recordings (camera, start_ms, end_ms, bytes)
        SELECT 'camera' || (n % {CAMERAS}), {minute}, {minute} + 60000, 30000000 FROM series"""
    yield "INSERT INTO recording_totals (camera, bytes) SELECT camera, sum(bytes) FROM recordings GROUP BY camera"
    yield "DROP TABLE said; DROP TABLE parts"


def questions(months: int, end_ms: int) -> dict[str, tuple[str, Json]]:
    def days_ago(days: int) -> str:
        return spelled((end_ms - days * DAY_MS) / 1000)

    events, day = "/api/v1/events", {"from": days_ago(15), "to": days_ago(14)}
    return {
        "The first page": (events, {}),
        "A page near the oldest": (events, {"to": days_ago(30 * months - 1)}),
        "One camera's crossings": (events, {"camera": "camera3", "type": "line.cross"}),
        "One camera's rare label": (events, {"camera": "camera3", "label": "cat"}),
        "Search: a common word": (events, {"q": "the"}),
        "Search: a word said once": (events, {"q": RARE_WORD}),
        "Search: a phrase": (events, {"q": '"of the"'}),
        "Search: common words in an order never said": (events, {"q": '"the of"'}),
        "Search: a common word, on one camera": (events, {"q": "the", "camera": "camera3"}),
        "Search: a common word, on a silent camera": (events, {"q": "the", "camera": "silent"}),
        "A day's timeline": ("/api/v1/cameras/camera3/timeline", day),
        "A day's recordings": ("/api/v1/recordings", {"camera": "camera3", **day}),
        "A day's counts": ("/api/v1/counts", day),
    }


def median_ms(server: Server, path: str, query: Json) -> str:
    replies = [server.http.get(path, params=query).raise_for_status() for _ in range(11)]
    return f"{statistics.median(1000 * reply.elapsed.total_seconds() for reply in replies):.1f}"


def measure(months: int, url: str | None) -> dict[str, str]:
    end_ms = round(time.time() * 1000)
    with tempfile.TemporaryDirectory() as name:
        with Server(folder := Path(name), configuration={"database": url}):
            pass
        if url:
            psql(url, *filling(months, end_ms), "VACUUM ANALYZE", "CHECKPOINT")
        else:
            with closing(sqlite3.connect(folder / "data/watchword.db")) as database:
                database.executescript(";".join(["PRAGMA cache_size = -2000000", *filling(months, end_ms)]))
        started = time.monotonic()
        with Server(folder) as server:
            server.events(limit=1)
            start_up = {"Start-up, to the first answer": f"{1000 * (time.monotonic() - started):.0f}"}
            return start_up | {name: median_ms(server, *asked) for name, asked in questions(months, end_ms).items()}


def history() -> Rows:
    """Milliseconds over HTTP, the median of 11, with the store in the page cache. A page is 100 events.

    Eight cameras make a million events and 345,600 recordings a month. One event in 21 is a LibriSpeech sentence.
    """
    columns = {}
    for months in 1, 10:
        columns[f"SQLite, {months} million"] = measure(months, None)
        with Postgres() as postgres:
            columns[f"PostgreSQL, {months} million"] = measure(months, postgres.create())
    yield "Request", *columns
    yield from ((row, *(column[row] for column in columns.values())) for row in next(iter(columns.values())))
