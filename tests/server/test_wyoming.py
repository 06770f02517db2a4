"""The Wyoming service, through the wyoming package that Home Assistant uses."""

import asyncio
import socket
import wave
from contextlib import contextmanager, suppress

import pytest
from wyoming.asr import Transcribe, Transcript
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.client import AsyncTcpClient
from wyoming.error import Error
from wyoming.event import Event, read_event, write_event
from wyoming.info import Describe, Info
from wyoming.ping import Ping, Pong

from bench.support.accuracy import SHARED
from bench.support.processes import PATIENCE, ffmpeg, wait_for
from bench.support.program import balances, watchword

JFK = SHARED / "data/speech/jfk.wav"
PLAIN = {"rate": 16000, "width": 2, "channels": 1}


@pytest.fixture(scope="module")
def pcm(shared_data):
    with wave.open(str(JFK)) as file:
        return file.readframes(file.getnframes())


def chunks(samples, size=2048, **audio_format):
    starts = range(0, len(samples), size)
    return [AudioChunk(**PLAIN | audio_format, audio=samples[start : start + size]).event() for start in starts]


def request(samples, **options):
    """As Home Assistant sends it."""
    return [Transcribe(**options).event(), AudioStart(**PLAIN).event(), *chunks(samples), AudioStop().event()]


def exchange(server, events, answers=1):
    """An answer is None once the server has closed the connection."""

    async def talk():
        host, port = server.wyoming.split(":")
        async with asyncio.timeout(PATIENCE), AsyncTcpClient(host, int(port)) as client:
            for event in events:
                await client.write_event(event)
            return [await client.read_event() for _ in range(answers)]

    return asyncio.run(talk())


@contextmanager
def plain_socket(server):
    with (
        socket.create_connection(server.wyoming.split(":"), PATIENCE) as connection,
        connection.makefile("rwb") as file,
    ):
        yield connection, file


def test_describe_waits_for_the_model_and_gives_what_home_assistant_reads(serve, whisper_tiny):
    server = serve(speech={"model": str(whisper_tiny), "wyoming": "127.0.0.1:0"})
    [event] = exchange(server, [Describe().event()])
    [program] = Info.from_event(event).asr
    [model] = program.models
    assert (program.name, program.installed, model.installed) == ("Watchword", True, True)
    assert {"en", "de", "ja"} <= set(model.languages)
    assert program.version in watchword("--version").stdout


def test_describe_fails_without_the_model(serve):
    server = serve(speech={"enabled": True, "model": "openai/whisper-tiny", "wyoming": "127.0.0.1:0"})
    event, end = exchange(server, [Describe().event()], 2)
    assert (Error.from_event(event).code, end) == ("unavailable", None)
    assert "whisper-tiny" in Error.from_event(event).text


def test_requests_on_one_connection_are_answered_in_order(speech_server, pcm):
    events = [
        *request(pcm, language="en", name="any", context={"turn": 1}),
        Event("something-new", {"a": 1}, b"\n{"),
        Ping("zwölf").event(),
        *request(pcm[:67200]),
        *request(bytes(32000)),
        *request(b""),
    ]
    whole, pong, *others = exchange(speech_server, events, 5)
    whole, cut, silent, empty = map(Transcript.from_event, [whole, *others])
    assert "fellow americans" in whole.text.lower() and "for your country" in whole.text.lower()
    assert (whole.language, whole.context) == ("en", {"turn": 1})
    assert Pong.from_event(pong).text == "zwölf"
    assert "my fellow" in cut.text.lower() and "country" not in cut.text
    assert (cut.language, cut.context) == ("en", None)
    assert silent.text == empty.text == ""


def test_names_guide_the_spelling(speech_server, pcm):
    [event] = exchange(speech_server, request(pcm[:80000], language="en", transcript_names=["MY FELLOW AMERICANS"]))
    assert "AMERICANS" in Transcript.from_event(event).text


@pytest.mark.parametrize(
    ("rate", "width", "channels", "encoding"), [(22050, 1, 1, "u8"), (44100, 3, 2, "s24le"), (48000, 4, 2, "s32le")]
)
def test_any_format_with_no_announcement(speech_server, shared_data, tmp_path, rate, width, channels, encoding):
    ffmpeg("-i", JFK, "-t", 2.5, "-ar", rate, "-ac", channels, "-f", encoding, tmp_path / "raw")
    sound = chunks((tmp_path / "raw").read_bytes(), 4001, rate=rate, width=width, channels=channels)
    [event] = exchange(speech_server, [*sound, AudioStop().event()])
    assert "my fellow" in Transcript.from_event(event).text.lower()


@pytest.mark.parametrize(
    ("events", "cause"),
    [
        (request(bytes(640000), language="klingon"), "klingon"),
        (chunks(bytes(10), width=5), "width"),
        (chunks(bytes(10), rate=0), "rate"),
        (chunks(bytes(10), channels=9999), "channels"),
        ([Event("audio-chunk", payload=b"00")], "rate"),
        (chunks(bytes(10)) + chunks(bytes(10), rate=8000), "stay the same"),
        (chunks(bytes(17 << 20), 17 << 20), "16 MiB"),
    ],
)
def test_a_bad_request_gets_an_error_and_the_end(speech_server, events, cause):
    event, end = exchange(speech_server, events, 2)
    assert cause in Error.from_event(event).text and end is None


def test_another_protocol_is_told_so(speech_server):
    with plain_socket(speech_server) as (connection, file):
        connection.sendall(b"GET / HTTP/1.1\r\n\r\n")
        assert "not the Wyoming protocol" in Error.from_event(read_event(file)).text


def test_a_client_that_closes_only_its_sending_side_is_answered(speech_server, pcm):
    with plain_socket(speech_server) as (connection, file):
        for event in request(pcm[:80000], language="en"):
            write_event(event, file)
        connection.shutdown(socket.SHUT_WR)
        assert "my fellow" in Transcript.from_event(read_event(file)).text.lower()
        assert read_event(file) is None


def test_work_stops_when_the_client_leaves_with_sound_unread(speech_server, pcm):
    def idle():
        stage = speech_server.stage(None, "speech.final")
        return stage if stage["queued"] + stage["running"] == 0 else None

    def leaving_cancels_a_window():
        before = wait_for(idle, "earlier work to end")
        with suppress(TimeoutError), plain_socket(speech_server) as (connection, file):
            connection.settimeout(0.1)
            for event in request(pcm * 100, language="en"):
                write_event(event, file)
        with suppress(TimeoutError):
            wait_for(lambda: speech_server.stage(None, "speech.final")["cancelled"] > before["cancelled"], "it", 10)
        after = wait_for(idle, "the work to end")
        assert balances(after) and after["completed"] < before["completed"] + 20
        return after["cancelled"] > before["cancelled"]

    # A client that happens to leave between two windows leaves nothing to cancel.
    assert any(leaving_cancels_a_window() for _ in range(4))


def test_an_address_that_is_taken_or_unguarded_is_refused(tmp_path):
    def complaint(address):
        (tmp_path / "watchword.yml").write_text(f"speech: {{wyoming: '{address}'}}")
        return watchword("serve", "--listen", "127.0.0.1:0", "--config", tmp_path / "watchword.yml", status=1).stderr

    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in complaint(f"127.0.0.1:{taken.getsockname()[1]}")
    assert "wyoming_clients" in complaint("0.0.0.0:0")
