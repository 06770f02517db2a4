"""OpenAI's audio routes, through its own client where that can ask what the test needs."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import get_args

import openai
import pytest

from bench.support.processes import PATIENCE, ffmpeg, wait_for
from bench.support.program import balances
from bench.support.whisper import JFK
from tests.support.speaking_camera import FAMOUS_WORDS, bare_words, has_famous_words, repeated_speech

pytestmark = pytest.mark.usefixtures("shared_data")

ROUTE = "/v1/audio/transcriptions"
FLEURS = JFK.parent / "fleurs"


def client_of(server, key="unused"):
    http = openai.DefaultHttpxClient(trust_env=False)
    return openai.OpenAI(base_url=f"{server.origin}/v1", api_key=key, max_retries=0, http_client=http)


@pytest.fixture(scope="module")
def client(speech_server):
    return client_of(speech_server)


@pytest.fixture(scope="module")
def transcribe(client):
    return lambda file=JFK, model="whisper-1", **more: client.audio.transcriptions.create(
        model=model, file=file, **more
    )


def post(server, file, **fields):
    return server.http.post(ROUTE, files={"file": (file.name, file.read_bytes())}, data=fields)


def form_head(length):
    part = b'--cut\r\nContent-Disposition: form-data; name="file"\r\n\r\n'
    head = f"POST {ROUTE} HTTP/1.1\r\nContent-Type: multipart/form-data; boundary=cut\r\n"
    return f"{head}Content-Length: {len(part) + length}\r\n\r\n".encode() + part


@contextmanager
def sending(server, data):
    with socket.create_connection(("127.0.0.1", server.http.base_url.port), PATIENCE) as connection:
        connection.sendall(data)
        yield connection


def wait_until_idle(server):
    def idle():
        stage = server.stage(None, "speech")
        assert balances(stage)
        return stage if stage["queued"] + stage["running"] == 0 else None

    return wait_for(idle, "the jobs to end")


def test_every_format_has_the_same_words(transcribe):
    text = transcribe().text
    assert has_famous_words(text)
    assert transcribe(response_format="text") == text + "\n"
    srt, vtt = transcribe(response_format="srt"), transcribe(response_format="vtt")
    assert srt.startswith("1\n00:00:00,")
    assert vtt.startswith("WEBVTT\n\n")
    for cues in [srt, vtt]:
        lines = [line for line in cues.splitlines()[1:] if line and "-->" not in line and not line.isdigit()]
        assert " ".join(lines) == text


def test_verbose_json_times_segments_and_words(transcribe, speech_server):
    heard = transcribe(response_format="verbose_json", timestamp_granularities=["word", "segment"])
    openai.types.audio.TranscriptionVerbose.model_validate(heard.to_dict())
    assert (heard.language, heard.duration, heard.text) == ("english", 11, transcribe().text)
    assert bare_words(" ".join(word.word for word in heard.words)) == bare_words(heard.text)
    for pieces in [heard.segments, heard.words]:
        times = [time for piece in pieces for time in (piece.start, piece.end)]
        assert times == sorted(times)
        assert times[0] < 1 < 10 < times[-1] <= 11
    assert "words" not in post(speech_server, JFK, response_format="verbose_json").json()


def test_streamed_deltas_add_up_to_the_text(transcribe, tmp_path):
    file = repeated_speech(tmp_path / "long.flac", 4)
    *deltas, done = transcribe(file, stream=True)
    assert {delta.type for delta in deltas} == {"transcript.text.delta"}
    assert len(deltas) > 1
    assert done.type == "transcript.text.done"
    assert "".join(delta.delta for delta in deltas) == done.text == transcribe(file).text
    assert bare_words(done.text).count(FAMOUS_WORDS) == 4


def test_language_prompt_and_translation(transcribe, client):
    foreign = sorted(FLEURS.glob("*-es-*"))[0]
    heard = transcribe(foreign, response_format="verbose_json")
    assert (heard.language, heard.spoken_language) == ("spanish", "es")
    translated = client.audio.translations.create(model="whisper-1", file=foreign)
    assert "the" in bare_words(translated.text).split()
    assert "the" not in bare_words(heard.text).split()
    assert transcribe(language="de", response_format="verbose_json").language == "german"
    assert transcribe(prompt="we write it all in lower case with no marks at all").text != transcribe().text
    assert transcribe(temperature=0.4).text == transcribe(temperature=0.4).text


def test_a_clip_gives_the_same_text_alone_and_under_load(transcribe):
    clips = [JFK, *sorted((JFK.parent / "librispeech").glob("*-*"))[:4]]
    alone = [transcribe(clip).text for clip in clips]
    with ThreadPoolExecutor(5) as pool:
        assert [heard.text for heard in pool.map(transcribe, clips[::-1] * 2)] == alone[::-1] * 2


def test_awkward_files_give_their_stated_results(speech_server, awkward_audio):
    def replies(kind):
        files = sorted((awkward_audio / kind).iterdir())
        assert files
        with ThreadPoolExecutor(2) as pool:
            return zip(files, pool.map(lambda file: post(speech_server, file), files), strict=True)

    for file, reply in replies("same-words"):
        assert has_famous_words(reply.json()["text"]), file
        assert "x-warnings" not in reply.headers, file
    for file, reply in replies("no-words"):
        assert reply.json()["text"] == "", file
    for file, reply in replies("partial"):
        assert "fellow americans" in bare_words(reply.json()["text"]), file
        assert json.loads(reply.headers["x-warnings"]) == reply.json()["warnings"] != []
    causes = [(reply.status_code, reply.json()["error"]["message"]) for _, reply in replies("refuse")]
    assert {status for status, _ in causes} == {400}
    assert len(set(causes)) == len(causes)


def test_a_playlist_opens_no_other_file(speech_server, tmp_path):
    ffmpeg("-i", JFK, tmp_path / "private.mp3")
    lists = {
        "a.m3u8": f"#EXTM3U\n#EXT-X-TARGETDURATION:11\n#EXTINF:11,\n{tmp_path}/private.mp3\n#EXT-X-ENDLIST\n",
        "a.ffconcat": f"ffconcat version 1.0\nfile {tmp_path}/private.mp3\n",
    }
    for name, text in lists.items():
        (tmp_path / name).write_text(text)
        assert post(speech_server, tmp_path / name).status_code == 400


@pytest.mark.parametrize(
    ("asked", "param"),
    [
        ({"response_format": "pdf"}, "response_format"),
        ({"temperature": 7}, "temperature"),
        ({"language": "klingon"}, "language"),
        ({"timestamp_granularities": ["word"]}, "timestamp_granularities"),
        ({"stream": True, "response_format": "srt"}, "stream"),
        ({"stream": True, "language": "klingon"}, "language"),
    ],
)
def test_a_wrong_field_is_named(transcribe, asked, param):
    with pytest.raises(openai.BadRequestError) as refusal:
        transcribe(**asked)
    assert refusal.value.param == param


def test_a_body_that_is_no_form_with_one_file_is_refused(speech_server):
    for body, cause in [
        ({"json": {"file": "a.wav"}}, "multipart/form-data"),
        ({"files": {"audio": b"sound"}}, "file is missing"),
        ({"files": {"audio": JFK.read_bytes()}}, 'named "file"'),
        ({"files": [("file", b"one"), ("file", b"two")]}, "twice"),
    ]:
        reply = speech_server.http.post(ROUTE, **body)
        assert reply.status_code == 400
        assert cause in reply.json()["error"]["message"]
    wait_until_idle(speech_server)


def test_an_upload_may_come_in_chunks(speech_server):
    request = speech_server.http.build_request("POST", ROUTE, files={"file": JFK.read_bytes()})
    body = request.read()
    chunks = (body[at : at + 9999] for at in range(0, len(body), 9999))
    reply = speech_server.http.post(ROUTE, content=chunks, headers={"content-type": request.headers["content-type"]})
    assert has_famous_words(reply.json()["text"])


def test_models_are_listed_and_others_are_not_found(client, transcribe):
    assert [model.id for model in client.models.list()][:2] == ["whisper-tiny", "whisper-1"]
    for name in get_args(openai.types.AudioModel):
        assert client.models.retrieve(name).id == name
    assert has_famous_words(transcribe(model="whisper-tiny").text)
    with pytest.raises(openai.NotFoundError, match="whisper-1"):
        transcribe(model="whisper-large")


@pytest.mark.parametrize("fields", [b"", b'\r\n--cut\r\nContent-Disposition: form-data; name="stream"\r\n\r\ntrue'])
def test_a_long_job_lets_a_clip_pass_and_stops_when_its_client_leaves(speech_server, transcribe, tmp_path, fields):
    rest = repeated_speech(tmp_path / "hour.flac", 280).read_bytes() + fields + b"\r\n--cut--\r\n"
    before = wait_until_idle(speech_server)
    with sending(speech_server, form_head(len(rest)) + rest):
        wait_for(lambda: speech_server.stage(None, "speech")["running"], "the job to start")
        assert has_famous_words(transcribe().text)
    after = wait_until_idle(speech_server)
    assert [after[count] - before[count] for count in ["completed", "cancelled"]] == [1, 1]


def test_limits_and_the_token(serve, whisper_tiny, tmp_path):
    limits = {"max_upload": "500kB", "max_duration": "20s", "max_jobs": 1}
    server = serve(speech={"model": str(whisper_tiny), **limits}, token="a-long-secret")
    server.http.headers["Authorization"] = "Bearer a-long-secret"
    with pytest.raises(openai.AuthenticationError):
        client_of(server).audio.transcriptions.create(model="whisper-1", file=JFK)
    # This one waits for the model.
    assert has_famous_words(client_of(server, "a-long-secret").audio.transcriptions.create(model="", file=JFK).text)

    def signed(head):
        return head.replace(b"\r\n", b"\r\nAuthorization: Bearer a-long-secret\r\n", 1)

    with sending(server, signed(form_head(10**9))) as connection:
        assert connection.recv(100).startswith(b"HTTP/1.1 413")
    assert post(server, repeated_speech(tmp_path / "large.wav", 100)).status_code == 413
    assert post(server, repeated_speech(tmp_path / "long.opus", 2)).status_code == 413

    wait_until_idle(server)
    with sending(server, signed(form_head(1000)).replace(b"\r\n", b"\r\nExpect: 100-continue\r\n", 1)) as connection:
        assert connection.recv(100).startswith(b"HTTP/1.1 100")
        reply = post(server, JFK)
        assert (reply.status_code, reply.headers["retry-after"]) == (429, "1")
    wait_for(lambda: post(server, JFK).is_success, "the place to be free")


def test_a_stop_answers_the_job_in_hand(serve, whisper_tiny, tmp_path):
    server = serve(speech={"model": str(whisper_tiny)})
    file = repeated_speech(tmp_path / "hour.flac", 280)
    with ThreadPoolExecutor(1) as pool:
        reply = pool.submit(post, server, file)
        wait_for(lambda: server.stage(None, "speech")["running"], "the job to start")
        assert server.stop() == 0
        assert reply.result().status_code == 503


def test_speech_that_is_off_downloads_nothing_and_says_so(serve, tmp_path):
    server = serve()
    assert server.get("/api/v1/speech") == {"enabled": False}
    assert server.get("/v1/models")["data"] == []
    assert "turned off" in post(server, JFK).json()["error"]["message"]
    assert "whisper" not in server.log
    assert list(tmp_path.rglob("*whisper*")) == []


def test_a_missing_model_is_reported_and_cameras_do_not_wait(serve, clips):
    server = serve(speech={"model": "openai/whisper-tiny"}, cameras={"gate": {"url": str(clips["h264"])}})
    server.wait_for_frames("gate")
    wait_for(lambda: server.get("/api/v1/speech")["model"]["state"] == "failed", "the download to fail")
    reply = post(server, JFK)
    assert reply.status_code == 503
    assert "whisper-tiny" in reply.json()["error"]["message"]
