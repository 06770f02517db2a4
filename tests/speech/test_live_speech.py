"""Live sound over the WebSocket."""

import json
import time

import pytest

from bench.support.processes import PATIENCE, ffmpeg, wait_for
from bench.support.program import balances
from bench.support.whisper import JFK, SPEECH, true_texts, word_error_rate
from tests.support.description import check_json
from tests.support.speaking_camera import bare_words, famous_pcm

pytestmark = pytest.mark.usefixtures("shared_data")

END = json.dumps({"kind": "end"})
SECOND = 32000


def receive(socket):
    message = json.loads(socket.recv(PATIENCE))
    check_json(message, {"$ref": "#/components/schemas/SpeechMessage"})
    return message


def read_to_the_end(socket):
    messages = [receive(socket)]
    while messages[-1]["kind"] not in ["done", "error"]:
        messages.append(receive(socket))
    assert list(socket) == []
    assert socket.close_code == 1000
    return messages


def converse(server, sound, query="", step=3001):
    # A ping waits behind any sound that the server has yet to read.
    with server.websocket(f"/api/v1/transcribe?{query}", ping_timeout=None) as socket:
        assert receive(socket) == {"kind": "ready"}
        for at in range(0, len(sound), step):
            socket.send(sound[at : at + step])
        socket.send(END)
        return read_to_the_end(socket)


def is_idle(server):
    return server.stage(None, "speech.partial")["queued"] == server.stage(None, "speech.partial")["running"] == 0


def final_words(messages):
    return bare_words(" ".join(message["text"] for message in messages if message["kind"] == "final"))


def test_a_partial_comes_while_someone_speaks_and_a_final_at_the_pause(speech_server):
    with speech_server.websocket("/api/v1/transcribe?language=en") as socket:
        assert receive(socket)["kind"] == "ready"
        socket.send(famous_pcm()[: 2 * SECOND])
        assert receive(socket)["kind"] == "partial"
        socket.send(famous_pcm()[2 * SECOND : 5 * SECOND // 2] + bytes(2 * SECOND))
        messages = []
        while "fellow americans" not in final_words(messages):
            messages.append(receive(socket))
        assert messages[-1]["language"] == "en"
        socket.send(END)
        assert read_to_the_end(socket)[-1] == {"kind": "done", "duration": 4.5}


def test_words_become_final_with_no_pause_and_are_never_given_twice(speech_server, tmp_path):
    ffmpeg("-i", SPEECH / "librispeech/1320-122612-0001.flac", "-f", "s16le", tmp_path / "raw")
    sound = (tmp_path / "raw").read_bytes()
    with speech_server.websocket("/api/v1/transcribe?language=en") as socket:
        for at in range(0, len(sound), SECOND):
            socket.send(sound[at : at + SECOND])
            # No faster than guesses are made, however busy the machine is.
            wait_for(lambda: is_idle(speech_server), "the guess")
            time.sleep(0.4)
        socket.send(END)
        messages = read_to_the_end(socket)
    finals = [message for message in messages if message["kind"] == "final"]
    assert len(finals) > 3
    truth = true_texts([SPEECH / "librispeech/1320-122612-0001.flac"])
    assert word_error_rate(truth, [final_words(finals)]) < 20


def test_the_last_words_arrive_when_it_ends_mid_speech(speech_server):
    messages = converse(speech_server, famous_pcm()[: 7 * SECOND], "words=true")
    assert "what your country can do" in final_words(messages)
    assert 6 < [message for message in messages if message["kind"] == "final"][-1]["words"][-1]["end"] <= 7


def test_sound_sent_faster_than_real_time_loses_no_final(speech_server):
    messages = converse(speech_server, (famous_pcm() + bytes(2 * SECOND)) * 6, "partials=false&language=en", 1 << 20)
    *finals, done = messages
    assert done == {"kind": "done", "duration": 78}
    assert {message["kind"] for message in finals} == {"final"}
    assert final_words(finals).count("for your country") == 6
    starts = [message["start"] for message in finals]
    assert starts == sorted(starts)


def test_a_browser_may_send_its_own_format(speech_server, tmp_path):
    ffmpeg("-i", JFK, "-ar", 44100, "-ac", 2, "-f", "f32le", tmp_path / "raw")
    query = "sample_rate=44100&channels=2&encoding=f32&partials=false"
    assert "for your country" in final_words(converse(speech_server, (tmp_path / "raw").read_bytes(), query, 50_001))


@pytest.mark.parametrize("param", ["encoding", "sample_rate", "language", "words"])
def test_a_refusal_is_a_message_that_names_the_parameter(speech_server, param):
    with speech_server.websocket(f"/api/v1/transcribe?{param}=nonsense") as socket:
        assert read_to_the_end(socket)[-1]["error"]["param"] == param


def test_sound_sent_as_text_is_explained(speech_server):
    with speech_server.websocket("/api/v1/transcribe") as socket:
        socket.send("UklGRiQAAABXQVZF")
        assert "binary messages" in read_to_the_end(socket)[-1]["error"]["message"]


def test_a_client_that_leaves_gives_up_its_place(serve, whisper_tiny):
    server = serve(speech={"model": str(whisper_tiny), "max_streams": 1})

    def first_message():
        with server.websocket("/api/v1/transcribe") as other:
            return receive(other)

    with server.websocket("/api/v1/transcribe") as socket:
        assert receive(socket)["kind"] == "ready"
        assert first_message()["error"]["code"] == "overloaded"
        socket.send(famous_pcm())
        assert receive(socket)["kind"] in ["partial", "final"]
    wait_for(lambda: first_message()["kind"] == "ready", "the place to be free")
    stages = [server.stage(None, name) for name in ["speech.final", "speech.partial"]]
    assert all(map(balances, stages))
