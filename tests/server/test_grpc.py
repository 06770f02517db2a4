"""The gRPC service, through grpcio. The messages come from the server's own reflection."""

import io
import queue
import socket
import wave
from concurrent.futures import ThreadPoolExecutor

import grpc
import psutil
import pytest
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message_factory import GetMessageClass
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from bench.support.accuracy import SHARED
from bench.support.processes import PATIENCE, ffmpeg, wait_for
from bench.support.program import balances, watchword
from tests.support.speaking_camera import unmeasured_speech

SERVICE = "watchword.speech.v1.Speech"
JFK = SHARED / "data/speech/jfk.wav"
ENGLISH = {"language": "en"}
TOKEN = "a-long-random-text-for-a-test"
Code = grpc.StatusCode


class Client:
    def __init__(self, address):
        self.channel = grpc.insecure_channel(address, options=[("grpc.enable_http_proxy", 0)])
        self.reflection = ProtoReflectionDescriptorDatabase(self.channel)
        self.health = HealthStub(self.channel)
        methods = DescriptorPool(self.reflection).FindServiceByName(SERVICE).methods_by_name
        self.transcribe = self._stub(self.channel.unary_unary, methods["Transcribe"])
        self.stream = self._stub(self.channel.stream_stream, methods["StreamingTranscribe"])

    @staticmethod
    def _stub(kind, method):
        """It takes requests as dictionaries."""
        request, response = GetMessageClass(method.input_type), GetMessageClass(method.output_type)
        return kind(
            f"/{SERVICE}/{method.name}", lambda fields: request(**fields).SerializeToString(), response.FromString
        )

    def results(self, *requests, **options):
        return list(self.stream(iter(requests), timeout=PATIENCE, **options))

    def status(self, service=""):
        return self.health.Check(HealthCheckRequest(service=service), timeout=PATIENCE).status


@pytest.fixture(scope="module")
def client(speech_server, shared_data):
    connected = Client(speech_server.grpc)
    with connected.channel:
        yield connected


@pytest.fixture(scope="module")
def pcm(shared_data):
    with wave.open(str(JFK)) as file:
        return file.readframes(file.getnframes())


def wav(samples):
    with wave.open(buffer := io.BytesIO(), "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes(samples)
    return buffer.getvalue()


def pieces(samples, size=3201):
    return [{"audio": samples[start : start + size]} for start in range(0, len(samples), size)]


def final_text(results):
    return " ".join(result.final.text for result in results if result.HasField("final")).lower()


def refusal(call, *arguments, **options):
    with pytest.raises(grpc.RpcError) as raised:
        call(*arguments, **options)
    return raised.value.code(), raised.value.details()


def wait_until_idle(server, name):
    def idle():
        stage = server.stage(None, name)
        return stage if stage["queued"] + stage["running"] == 0 else None

    stage = wait_for(idle, f"{name} to be idle")
    assert balances(stage)
    return stage


def test_a_file_gives_text_segments_and_words(client):
    answer = client.transcribe({"audio": JFK.read_bytes(), "options": {"words": True}}, timeout=PATIENCE)
    assert "what you can do for your country" in answer.text.lower()
    assert (answer.language, list(answer.warnings)) == ("en", [])
    assert answer.duration == pytest.approx(11, abs=0.05)
    assert " ".join(segment.text for segment in answer.segments) == answer.text
    assert " ".join(word.text for word in answer.words) == answer.text
    assert all(0 <= each.start <= each.end <= answer.duration for each in [*answer.segments, *answer.words])


def test_calls_at_once_give_the_same_text_from_a_file_past_grpcs_usual_limit(client, tmp_path):
    ffmpeg("-i", JFK, "-ar", 96000, "-ac", 2, "-c:a", "pcm_s24le", tmp_path / "large.wav")
    request = {"audio": (tmp_path / "large.wav").read_bytes(), "options": ENGLISH}
    assert len(request["audio"]) > 4 << 20
    with ThreadPoolExecutor() as pool:
        [text] = set(pool.map(lambda _: client.transcribe(request, timeout=PATIENCE).text, range(3)))
    assert "your country" in text


def test_a_bad_file_or_option_is_an_invalid_argument(client):
    assert refusal(client.transcribe, {})[0] == Code.INVALID_ARGUMENT
    assert refusal(client.transcribe, {"audio": b"not sound\n" * 99})[0] == Code.INVALID_ARGUMENT
    code, details = refusal(client.transcribe, {"audio": JFK.read_bytes(), "options": {"language": "klingon"}})
    assert code == Code.INVALID_ARGUMENT and "klingon" in details
    assert refusal(client.channel.unary_unary(f"/{SERVICE}/Transcribe"), b"\xff\xff")[0] == Code.INVALID_ARGUMENT
    assert refusal(client.channel.unary_unary(f"/{SERVICE}/Sing"), b"")[0] == Code.UNIMPLEMENTED


@pytest.mark.parametrize("ending", [Code.CANCELLED, Code.DEADLINE_EXCEEDED])
def test_a_cancel_or_a_deadline_stops_the_job(client, speech_server, tmp_path, ending):
    before = wait_until_idle(speech_server, "speech")
    request = {"audio": unmeasured_speech(tmp_path).read_bytes()}

    def accepted():
        return speech_server.stage(None, "speech")["accepted"] > before["accepted"]

    # On a busy machine, a short deadline is refused as one that cannot be kept.
    for timeout in [PATIENCE] if ending == Code.CANCELLED else [2, 4, 8, 16, 32]:
        call = client.transcribe.future(request, timeout=timeout)
        wait_for(lambda call=call: accepted() or call.done(), "the job")
        if accepted():
            break
    if ending == Code.CANCELLED:
        call.cancel()
    assert call.code() == ending
    after = wait_until_idle(speech_server, "speech")
    # The client's deadline and the server's are a race.
    stopped = sum(after[count] - before[count] for count in ["cancelled", "expired"])
    assert (stopped, after["completed"]) == (1, before["completed"])


def test_a_stream_gives_a_partial_and_a_final_while_it_is_open(client, pcm):
    requests = queue.SimpleQueue()
    call = client.stream(iter(requests.get, None), timeout=PATIENCE)
    for request in [{"config": {"options": ENGLISH, "partials": True}}, *pieces(pcm[:64000])]:
        requests.put(request)
    assert next(call).partial.text
    requests.put({"audio": pcm[64000:] + bytes(96000)})
    results = [next(result for result in call if result.HasField("final"))]
    requests.put(None)
    results += call
    assert "fellow americans" in final_text(results) and "for your country" in final_text(results)
    starts = [segment.start for result in results for segment in result.final.segments]
    assert starts == sorted(starts) and call.code() == Code.OK


def test_a_stream_that_ends_mid_speech_gives_its_last_words(client, tmp_path):
    ffmpeg("-i", JFK, "-t", 2.1, "-ar", 44100, "-ac", 2, "-f", "f32le", tmp_path / "raw")
    config = {"options": ENGLISH | {"words": True}, "sample_rate": 44100, "channels": 2, "encoding": "ENCODING_F32"}
    [result] = client.results({"config": config}, *pieces((tmp_path / "raw").read_bytes()))
    assert "my fellow" in result.final.text.lower() and len(result.final.words) >= 4


def test_a_stream_of_silence_or_nothing_gives_no_result(client):
    assert client.results({"config": {}}, {"audio": bytes(64000)}, {"audio": b""}) == []
    assert client.results({"config": {}}) == []


@pytest.mark.parametrize(
    ("requests", "code", "cause"),
    [
        ([], Code.INVALID_ARGUMENT, "first message"),
        ([{"audio": b"00"}], Code.INVALID_ARGUMENT, "first message"),
        ([{"config": {}}, {"config": {}}], Code.INVALID_ARGUMENT, "only the first"),
        ([{"config": {"encoding": 9}}], Code.INVALID_ARGUMENT, "encoding"),
        ([{"config": {"sample_rate": -1}}], Code.INVALID_ARGUMENT, "rate"),
        ([{"config": {"options": {"language": "klingon"}}}], Code.INVALID_ARGUMENT, "klingon"),
        ([{"config": {}}, {"audio": bytes(17 << 20)}], Code.RESOURCE_EXHAUSTED, "16 MiB"),
    ],
)
def test_a_bad_stream_is_told_why(client, requests, code, cause):
    given, details = refusal(client.results, *requests)
    assert given == code and cause in details


def test_cancelling_a_stream_stops_its_work(client, speech_server, pcm):
    before = wait_until_idle(speech_server, "speech.final")
    call = client.stream(iter([{"config": {"options": ENGLISH}}, *pieces(pcm * 100, 32000)]), timeout=PATIENCE)
    assert next(call).final.text
    call.cancel()
    after = wait_until_idle(speech_server, "speech.final")
    assert after["completed"] < before["completed"] + 20


def test_priority_and_deadline_come_from_metadata(client):
    request = {"audio": JFK.read_bytes(), "options": ENGLISH}
    assert "country" in client.transcribe(request, metadata=[("x-priority", "high")], timeout=PATIENCE).text
    assert refusal(client.transcribe, request, metadata=[("x-deadline-ms", "1")])[0] == Code.RESOURCE_EXHAUSTED
    assert refusal(client.transcribe, request, metadata=[("x-priority", "soon")])[0] == Code.INVALID_ARGUMENT


def test_health_and_reflection(client):
    assert client.status() == client.status(SERVICE) == HealthCheckResponse.SERVING
    assert {SERVICE, "grpc.health.v1.Health"} <= set(client.reflection.get_services())


def test_a_server_with_a_token_and_limits(serve, whisper_tiny, pcm):
    limits = {"max_upload": "1MB", "max_streams": 1}
    server = serve(token=TOKEN, speech={"model": str(whisper_tiny), "grpc": "127.0.0.1:0"} | limits)
    client = Client(server.grpc)
    watch = client.health.Watch(HealthCheckRequest(), timeout=PATIENCE)
    assert any(report.status == HealthCheckResponse.SERVING for report in watch)
    for wrong in [[], [("authorization", "Bearer wrong")], [("authorization", TOKEN)]]:
        assert refusal(client.transcribe, {"audio": wav(pcm)}, metadata=wrong)[0] == Code.UNAUTHENTICATED
        assert refusal(client.results, {"config": {}}, metadata=wrong)[0] == Code.UNAUTHENTICATED

    login = {"metadata": [("authorization", f"Bearer {TOKEN}")]}
    assert refusal(client.transcribe, {"audio": wav(pcm * 3)}, **login)[0] == Code.RESOURCE_EXHAUSTED
    requests = queue.SimpleQueue()
    call = client.stream(iter(requests.get, None), timeout=PATIENCE, **login)
    requests.put({"config": {"options": ENGLISH}})
    requests.put({"audio": pcm[:80000] + bytes(96000)})
    assert "fellow" in next(call).final.text
    assert refusal(client.results, {"config": {}}, **login)[0] == Code.RESOURCE_EXHAUSTED

    assert server.stop() == 0 and "without waiting" not in server.log
    assert call.code() == Code.UNAVAILABLE


def test_a_server_without_its_model_is_not_serving(serve):
    client = Client(serve(speech={"enabled": True, "model": "openai/whisper-tiny", "grpc": "127.0.0.1:0"}).grpc)
    assert refusal(client.transcribe, {"audio": wav(bytes(3200))}, timeout=PATIENCE)[0] == Code.UNAVAILABLE
    assert client.status() == client.status(SERVICE) == HealthCheckResponse.NOT_SERVING


def test_only_http_listens_unless_more_is_configured(serve):
    server = serve(speech={"enabled": True})
    sockets = psutil.Process(server.process.pid).net_connections()
    ports = [each.laddr.port for each in sockets if each.status == psutil.CONN_LISTEN]
    assert ports == [server.http.base_url.port]


def test_an_address_that_is_taken_or_unguarded_is_refused(tmp_path):
    def complaint(address):
        (tmp_path / "watchword.yml").write_text(f"speech: {{grpc: '{address}'}}")
        return watchword("serve", "--listen", "127.0.0.1:0", "--config", tmp_path / "watchword.yml", status=1).stderr

    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as taken:
        assert "already in use" in complaint(f"127.0.0.1:{taken.getsockname()[1]}")
    assert "WATCHWORD_TOKEN" in complaint("0.0.0.0:0")
