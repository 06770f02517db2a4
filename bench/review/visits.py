"""Review on a large store. The benchmark yields a table's rows, its heading first."""

import json
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import product
from pathlib import Path

from bench.store.history import CAMERAS, MILLION, RARE_WORD, median_ms, numbers, sentence_statements
from bench.support.footage import spelled
from bench.support.postgres import Postgres, psql
from bench.support.program import Json, Server
from bench.support.whisper import librispeech
from bench.vision.offline import Rows

STEP_MS = 30_000
ONE_IN_SPOKEN = 11


def filling(end_ms: int) -> Iterator[str]:
    """Statements for either database."""
    start = f"{end_ms - MILLION * STEP_MS} + n * {STEP_MS}"
    camera = f"'camera' || (n % {CAMERAS})"
    label = "CASE WHEN n % 1009 = 0 THEN 'cat' WHEN n % 3 = 0 THEN 'car' ELSE 'person' END"
    rest = {
        "triggers": [],
        "watchwords": [],
        "picture": [0, 1, 0, False],
        "quiet": 0,
        "admits": 0,
        "interrupted": False,
    }
    details = f"""'{{"alert":' || CASE label WHEN 'person' THEN 'true' ELSE 'false' END || ',"visitors":[[' || n || ',"'
        || label || '",' || CASE n % 5 WHEN 0 THEN '["porch"]' ELSE '[]' END || ',[],0,0,true,null]],'
        || '{json.dumps(rest)[1:]}'"""
    rows = f"(SELECT n, {camera} AS camera, {start} AS start, {label} AS label FROM series) AS made"
    yield f"""{numbers(MILLION)} INSERT INTO visits (id, camera, start_ms, end_ms, raised_ms, revision, details)
        SELECT n, camera, start, start + 20000, start, 1, {details} FROM {rows}"""
    severities = ["''", "CASE label WHEN 'person' THEN '!' ELSE '-' END"]
    terms = [("'#' || n", "1 = 1")] + [
        (f"{severity} || '\t' || {named} || '\t{zone}'", "n % 5 = 0" if zone else "1 = 1")
        for severity, named, zone in list(product(severities, ["''", "label"], ["", "porch"]))[1:]
    ]
    for term, condition in terms:
        yield f"""{numbers(MILLION)}
            INSERT INTO visit_terms SELECT {term}, camera, start, n FROM {rows} WHERE {condition}"""
    yield from sentence_statements()
    sentence = f"CASE n WHEN {ONE_IN_SPOKEN} THEN 0 ELSE 1 + n / {ONE_IN_SPOKEN * CAMERAS} % {len(librispeech())} END"
    spoken = f"(SELECT n * {ONE_IN_SPOKEN} AS n FROM series) AS spoken"
    yield f"""{numbers(MILLION // ONE_IN_SPOKEN)} INSERT INTO events (id, uid, time_ms, camera, type, text, folded)
        SELECT n, n, {start} + 1000, {camera}, 'speech', text, ' ' || text || ' '
        FROM {spoken} JOIN said ON sentence = {sentence}"""
    yield f"""{numbers(MILLION // ONE_IN_SPOKEN)} INSERT INTO terms SELECT term, {start} + 1000, n
        FROM {spoken} JOIN parts ON sentence = {sentence} ORDER BY 1, 2"""
    yield "INSERT INTO terms SELECT '@' || camera, time_ms, id FROM events"
    yield "DROP TABLE said; DROP TABLE parts"


def measure(url: str | None) -> dict[str, str]:
    end_ms = round(time.time() * 1000)
    questions: dict[str, Json] = {
        "The first page": {},
        "Unseen alerts, with none seen": {"severity": "alert", "unseen": True},
        "A page near the oldest": {"to": spelled(end_ms / 1000 - 340 * 86400)},
        "One camera's rare label": {"camera": "camera3", "label": "cat"},
        "Alerts in a zone": {"severity": "alert", "zone": "porch"},
        "Two common filters that never meet": {"severity": "alert", "label": "car"},
        "Search: a common word": {"q": "the"},
        "Search: a word said once": {"q": RARE_WORD},
        "Search: a phrase, on one camera": {"q": '"of the"', "camera": "camera3"},
        "Search: a word, among alerts": {"q": "little", "severity": "alert"},
    }
    with tempfile.TemporaryDirectory() as name:
        with Server(folder := Path(name), configuration={"database": url}):
            pass
        if url:
            psql(url, *filling(end_ms), "VACUUM ANALYZE", "CHECKPOINT")
        else:
            with closing(sqlite3.connect(folder / "data/watchword.db")) as database:
                database.executescript(";".join(["PRAGMA cache_size = -2000000", *filling(end_ms)]))
        with Server(folder) as server:
            times = {title: median_ms(server, "/api/v1/visits", query) for title, query in questions.items()}
            server.http.put("/api/v1/seen").raise_for_status()
            unseen = median_ms(server, "/api/v1/visits", {"severity": "alert", "unseen": True})
            return times | {"Unseen alerts, with all seen": unseen}


def visits() -> Rows:
    """Milliseconds over HTTP, the median of 11, with a million visits in the page cache. A page is 100 visits.

    Eight cameras make them in a year. One in 11 has a LibriSpeech sentence.
    """
    with Postgres() as postgres:
        columns = {"SQLite": measure(None), "PostgreSQL": measure(postgres.create())}
    yield "Request", *columns
    yield from ((row, *(column[row] for column in columns.values())) for row in columns["SQLite"])
