"""What a speech service for several teams needs: models, quotas, speakers, and OpenAI's Realtime protocol."""

import base64
from contextlib import ExitStack

import openai
import pytest

from bench.support.accuracy import MODELS
from bench.support.processes import ffmpeg, wait_for
from bench.support.whisper import JFK, SPEECH, join, whisper_folder
from tests.conftest import start_server
from tests.support.accounts import add_user, bearer, stranger, take_over
from tests.support.speaking_camera import bare_words, has_famous_words

ROUTE, BATCHES = "/v1/audio/transcriptions", "/api/v1/transcriptions"
READER = SPEECH / "librispeech/1995-1826-0002.flac"


@pytest.fixture(scope="module")
def service(tmp_path_factory, whisper_tiny, shared_data):
    with ExitStack() as stack:
        speech = {"model": str(whisper_tiny), "models": [str(whisper_folder("base")), "openai/whisper-small"]}
        server = start_server(stack, tmp_path_factory.mktemp("service"), "--models", MODELS, speech=speech)
        take_over(server)
        add_user(server, "team")
        server.wait_for_models()
        yield server


@pytest.fixture(scope="module")
def client(service):
    key = bearer(service, "team")["Authorization"].split()[1]
    http = openai.DefaultHttpxClient(trust_env=False)
    return openai.OpenAI(base_url=f"{service.origin}/v1", api_key=key, max_retries=0, http_client=http)


def send(http, route, file=JFK, **fields):
    return http.post(route, files={"file": (f"C:\\talks\\{file.name}", file.read_bytes())}, data=fields)


def finished(http, reply):
    path = reply.raise_for_status().headers["location"]
    return wait_for(lambda: (job := http.get(path).json())["finished"] and job, "the job to end")


def test_other_models_load_when_they_are_asked_for_by_any_usual_name(service, client):
    def heard(model):
        return send(service.http, ROUTE, model=model, response_format="verbose_json").json()["segments"]

    assert [model.id for model in client.models.list()] == [
        "whisper-tiny",
        "whisper-1",
        "whisper-base",
        "openai/whisper-small",
    ]
    assert heard("tiny") == heard("whisper-1") != heard("base") == heard("openai/whisper-base")
    assert finished(service.http, send(service.http, BATCHES, model="Base"))["result"]["segments"] == heard("base")
    assert [send(service.http, route, model="large").status_code for route in [ROUTE, BATCHES]] == [404, 404]
    missing = send(service.http, ROUTE, model="small")
    assert (missing.status_code, "whisper-small" in missing.text) == (503, True)


def test_languages_limit_what_is_detected_and_keywords_are_used(client):
    def heard(file, **more):
        return client.audio.transcriptions.create(model="whisper-1", file=file, response_format="verbose_json", **more)

    spanish = SPEECH / "fleurs/fleurs-es-000.ogg"
    assert heard(spanish, languages=["en", "es"]).language == "spanish"
    assert heard(spanish, languages=["pt", "zh"]).language == "portuguese"
    assert "Tailor" in heard(READER, keywords=["John Tailor", *(f"Name{number}" for number in range(300))]).text
    with pytest.raises(openai.BadRequestError, match="klingon"):
        heard(spanish, languages=["klingon"])


def test_diarized_json_names_a_known_voice(client, service, tmp_path):
    sample = base64.b64encode(READER.with_name("1995-1826-0001.flac").read_bytes()).decode()
    asked = {
        "model": "gpt-4o-transcribe-diarize",
        "file": join([JFK, READER], tmp_path / "two.flac"),
        "response_format": "diarized_json",
        "known_speaker_names": ["reader, the second"],
        "known_speaker_references": [f"data:audio/flac;base64,{sample}"],
    }
    heard = client.audio.transcriptions.create(**asked)
    openai.types.audio.TranscriptionDiarized.model_validate(heard.to_dict())
    assert list(dict.fromkeys(each.speaker for each in heard.segments)) == ["A", "reader, the second"]
    events = client.audio.transcriptions.create(**asked, stream=True)
    assert [each.speaker for each in events if each.type == "transcript.text.segment"] == [
        each.speaker for each in heard.segments
    ]
    assert "<v B>" in send(service.http, ROUTE, asked["file"], response_format="vtt", speakers=2).text
    with pytest.raises(openai.BadRequestError, match="the sample of reader"):
        client.audio.transcriptions.create(**asked | {"known_speaker_references": ["data:audio/wav;base64,AAAA"]})


def test_a_token_is_held_to_its_minutes(service, tmp_path):
    ffmpeg("-i", JFK, "-af", "apad=whole_dur=24", tmp_path / "long.flac")
    with stranger(service, headers=bearer(service, "team", minutes_per_month=1)) as http:
        assert send(http, ROUTE, tmp_path / "long.flac").is_success
        job = finished(http, send(http, BATCHES, tmp_path / "long.flac"))
        assert (job["owner"], job["file"], job["progress"]) == ("team", "long.flac", 1)
        refused = send(http, ROUTE, tmp_path / "long.flac")
        assert (refused.status_code, refused.json()["error"]["param"]) == (429, "quota")
        assert finished(http, send(http, BATCHES, tmp_path / "long.flac"))["error"]["param"] == "quota"
        assert http.get("/api/v1/usage").json() == {"minutes_per_month": 1, "minutes_used": 0.8}
    assert 0.8 in [token["minutes_used"] for token in service.get("/api/v1/tokens")["tokens"]]


def test_a_token_at_its_rate_limit_can_still_cancel(service):
    with stranger(service, headers=bearer(service, "team", requests_per_minute=1)) as http:
        path = send(http, BATCHES).headers["location"]
        assert [http.get(path).status_code, http.delete(path).status_code] == [429, 204]


def test_corrected_words_become_cues(service):
    words = [
        {"text": f" {text}", "start": at / 2, "end": at / 2 + 0.4, "speaker": "<b>"}
        for at, text in enumerate(["It", "is", "one,", "and", "it", "is", "two."])
    ]
    cues = service.http.post("/api/v1/subtitles?line_length=15&lines=1", json={"words": words}).json()["cues"]
    assert [(cue["lines"], cue["speaker"]) for cue in cues] == [(["It is one,"], "<b>"), (["and it is two."], "<b>")]


def play(connection, tmp_path, *encoding):
    ffmpeg("-y", "-i", JFK, "-af", "apad=pad_dur=1.5", *encoding, tmp_path / "raw")
    sound = (tmp_path / "raw").read_bytes()
    for at in range(0, len(sound), 4801):
        connection.input_audio_buffer.append(audio=base64.b64encode(sound[at : at + 4801]).decode())


def events_until(connection, is_last):
    events = []
    for event in connection:
        type(event).model_validate(event.to_dict())
        assert event.type != "error", event
        events.append(event)
        if event.type.endswith("transcription.completed") and is_last(event.transcript):
            return events
    raise AssertionError("the connection closed")


@pytest.fixture
def connect(client, service):
    options = {
        "websocket_connection_options": {"proxy": None, "ping_timeout": None},
        "extra_query": {"intent": "transcription"},
    }
    plain = client.with_options(websocket_base_url=f"ws{service.origin.removeprefix('http')}/v1")
    return lambda **more: plain.realtime.connect(**options, **more)


def test_the_realtime_client_gets_an_item_for_each_utterance(connect, tmp_path):
    with connect(model="gpt-realtime") as connection:
        connection.session.update(
            session={
                "type": "transcription",
                "audio": {"input": {"transcription": {"model": "gpt-4o-transcribe", "language": "en"}}},
            }
        )
        play(connection, tmp_path, "-ar", 24000, "-f", "s16le")
        events = events_until(connection, lambda text: "for your country" in text)
    assert [event.type for event in events[:3]] == [
        "session.created",
        "session.updated",
        "input_audio_buffer.speech_started",
    ]
    items = {event.item_id: event.transcript for event in events if event.type.endswith("completed")}
    assert len(items) > 1
    assert "what your country can do" in bare_words(" ".join(items.values()))
    for item, text in items.items():
        assert (
            "".join(event.delta for event in events if event.type.endswith("delta") and event.item_id == item) == text
        )


def test_a_realtime_client_may_end_the_turns_and_send_telephone_sound(connect, tmp_path):
    with connect() as connection:
        connection.input_audio_buffer.commit()
        assert [connection.recv().type for _ in range(2)] == ["session.created", "error"]
        for law in ["mulaw", "alaw"]:
            sound = {
                "format": {"type": f"audio/pcm{law[-4]}"},
                "turn_detection": None,
                "transcription": {"model": "base"},
            }
            connection.session.update(session={"type": "transcription", "audio": {"input": sound}})
            play(connection, tmp_path, "-ar", 8000, "-f", law)
            connection.input_audio_buffer.commit()
            assert has_famous_words(events_until(connection, bool)[-1].transcript)
