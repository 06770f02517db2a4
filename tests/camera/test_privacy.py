"""No route gives the pixels that a privacy mask hides."""

import base64
import io
import json
import re
import sqlite3
import subprocess
from contextlib import ExitStack, closing
from dataclasses import dataclass

import httpx
import pytest
from PIL import Image

from bench.support.footage import (
    ALL_TIME,
    complaints,
    probe,
    recorded_seconds,
    recordings,
    save_clip,
    seconds_of,
    spelled,
)
from bench.support.processes import PATIENCE, ffmpeg, plain_environment, wait_for
from bench.support.program import Server, balances, camera_path
from tests.conftest import start_server
from tests.support.description import DESCRIPTION
from tests.support.odd_cameras import MjpegCamera
from tests.support.scene import BOX_TOP, HEIGHT, WIDTH, jpeg_size, watching

# It hides the upper half of the box's way, and so of every thumbnail.
EDGE = (BOX_TOP + 32) / HEIGHT
MASKS = [[[0, 0], [1, 0], [1, EDGE], [0, EDGE]]]
SIDE = 96
BLACK, GROUND = 20, 60


def pictures_in(data):
    """Each picture of a video or an image, upright, grey and square."""
    options = f"-v error -i - -an -fps_mode passthrough -s {SIDE}x{SIDE} -pix_fmt gray -f rawvideo -"
    raw = subprocess.run(["ffmpeg", *options.split()], input=data, capture_output=True, check=True).stdout
    return [Image.frombytes("L", (SIDE, SIDE), raw[at : at + SIDE**2]) for at in range(0, len(raw), SIDE**2)]


def is_masked(picture, edge=EDGE):
    """Black down to the edge, and not at the bottom."""
    hidden = picture.crop((0, 0, SIDE, int(edge * SIDE)))
    return hidden.getextrema()[1] < BLACK and picture.crop((0, SIDE - 4, SIDE, SIDE)).getextrema()[1] > GROUND


def assert_masked(data, edge=EDGE):
    pictures = pictures_in(data)
    assert pictures and all(is_masked(picture, edge) for picture in pictures)


@dataclass
class Client:
    """Gets pixels of one camera from each route."""

    server: Server
    camera: str
    url: str

    def get(self, path, **query):
        path = path if path.startswith("/") else f"{camera_path(self.camera)}/{path}"
        return self.server.http.get(path, params=query or None).raise_for_status().content

    def event(self):
        return self.server.events(camera=self.camera, type="line.cross")[-1]

    def visit(self):
        return self.server.get("/api/v1/visits", camera=self.camera)["visits"][-1]

    def hls(self, playlist, folder="", **query):
        text = self.get(folder + playlist, **query).decode()
        names = re.findall(r'^(?:#EXT-X-MAP:URI=")?([^#"\n]+\.(?:mp4|m4s))', text, re.MULTILINE)
        return b"".join(self.get(folder + name) for name in names)

    def preview(self):
        with httpx.stream("GET", f"{self.server.origin}{camera_path(self.camera)}/preview.mjpg", trust_env=False) as r:
            data, pieces = b"", r.raise_for_status().iter_bytes()
            while b"\xff\xd9" not in data:
                data += next(pieces)
        return data[data.index(b"\xff\xd8") : data.index(b"\xff\xd9") + 2]

    def video(self):
        with self.server.websocket(f"{camera_path(self.camera)}/video", max_size=None) as socket:
            return take_video(socket)

    def stream(self):
        url = f"{self.server.origin}{camera_path(self.camera)}/stream.ts"
        options = f"-nostdin -v error -analyzeduration 200000 -i {url} -frames:v 8 -c copy -f mpegts -"
        return subprocess.run(
            ["ffmpeg", *options.split()], env=plain_environment(), capture_output=True, check=True
        ).stdout

    def probed(self):
        reply = self.server.http.post("/api/v1/probe", json={"url": self.url}).raise_for_status().json()
        return base64.b64decode(reply["picture"].partition(",")[2])


def take_video(socket, fragments=8):
    """From the next format on."""
    while not (isinstance(message := socket.recv(PATIENCE), str) and json.loads(message)["kind"] == "format"):
        pass
    return b"".join(socket.recv(PATIENCE) for _ in range(fragments))


CAMERA = "/api/v1/cameras/{id}"
THUMBNAIL = "/api/v1/events/{id}/thumbnail.jpg"
VISIT = "/api/v1/visits/{id}"
LIVE = {
    f"{CAMERA}/snapshot.jpg": lambda client: client.get("snapshot.jpg"),
    f"{CAMERA}/preview.mjpg": Client.preview,
    f"{CAMERA}/video": Client.video,
    f"{CAMERA}/hls/index.m3u8": lambda client: client.hls("index.m3u8", "hls/"),
    f"{CAMERA}/stream.ts": Client.stream,
    "/api/v1/probe": Client.probed,
}
PAST = {
    f"{CAMERA}/clip.mp4": lambda client: client.get("clip.mp4", **ALL_TIME),
    f"{CAMERA}/clip.m3u8": lambda client: client.hls("clip.m3u8", **ALL_TIME),
    f"{CAMERA}/frame.jpg": lambda client: client.get("frame.jpg", time=client.event()["time"]),
    "/api/v1/events/{id}/clip.mp4": lambda client: client.get(client.event()["clip"], download=1),
    THUMBNAIL: lambda client: client.get(client.event()["thumbnail"]),
    f"{VISIT}/clip.mp4": lambda client: client.get(client.visit()["clip"]),
    f"{VISIT}/picture.jpg": lambda client: client.get(client.visit()["picture"]),
    f"{CAMERA}/changes/picture.jpg": lambda client: client.get("changes/picture.jpg", time=client.event()["time"]),
}
NAMED_BY_PLAYLISTS = {f"{CAMERA}/hls/{{file}}", f"{CAMERA}/footage/{{start}}/{{file}}"}
TUNING_FEED = "/api/v1/live"
PATHS_OF_PICTURES = {"/api/v1/tracks", "/api/v1/visits", VISIT, f"{CAMERA}/changes"}
IN_ARCHIVE_TESTS = {"/api/v1/export.zip", "/share/{secret}/clip.mp4", f"{VISIT}/preview.jpg"}
SOUND_ONLY = {"/api/v1/transcribe", f"{CAMERA}/sound"}


def may_hold_pixels(part, seen=frozenset()):
    """Whether a part of the description has a body that is not text, or JSON with a field for a picture."""
    if isinstance(part, list):
        return any(may_hold_pixels(each, seen) for each in part)
    if not isinstance(part, dict):
        return False
    if (name := part.get("$ref")) and name not in seen:
        _, _, kind, key = name.split("/")
        return may_hold_pixels(DESCRIPTION["components"][kind][key], seen | {name})
    media = [kind for kind in part.get("content", {}) if not re.match("text/|application/json", kind)]
    fields = {"picture", "image", "jpeg", "frame", "snapshot", "pixels"} & set(part.get("properties", {}))
    return bool(media or fields or "contentMediaType" in part) or may_hold_pixels(list(part.values()), seen)


def test_every_route_that_may_give_pixels_is_covered_here():
    found = {
        path
        for path, item in DESCRIPTION["paths"].items()
        for method, operation in item.items()
        if method != "parameters" and ("101" in operation["responses"] or may_hold_pixels(operation["responses"]))
    }
    assert found == {*LIVE, *PAST, *NAMED_BY_PLAYLISTS, TUNING_FEED, *SOUND_ONLY, *PATHS_OF_PICTURES, *IN_ARCHIVE_TESTS}


def walk(client, routes):
    for route, fetch in routes.items():
        print("fetching", route)
        # A thumbnail is cut round the box, whose middle is on the mask's edge.
        assert_masked(fetch(client), 0.42 if route == THUMBNAIL else EDGE)


def test_a_mask_holds_on_every_route_from_when_it_is_drawn_and_after_the_camera_is_gone(serve, rtsp, tmp_path):
    url = rtsp.url("b-frames")
    server = serve(cameras={"gate": watching(url, record="continuous")})
    client = Client(server, "gate", url)
    wait_for(lambda: server.events(type="line.cross"), "a crossing")
    assert not any(map(is_masked, pictures_in(client.video()) + pictures_in(client.get("snapshot.jpg"))))
    segment = client.get("hls/index.m3u8").decode().split()[-1]
    clip = server.http.get(f"{camera_path('gate')}/clip.mp4", params=ALL_TIME)
    assert server.stage("gate", "mask")["offered"] == server.stage(None, "mask.footage")["offered"] == 0

    with server.websocket(f"{camera_path('gate')}/video", max_size=None) as socket:
        take_video(socket, 2)
        server.patch("gate", privacy_masks=MASKS)
        assert_masked(client.get("snapshot.jpg"))
        assert_masked(take_video(socket))
    assert server.http.get(f"{camera_path('gate')}/hls/{segment}").status_code == 404
    for validator in [{}, {"If-Range": clip.headers["etag"]}]:
        rest = server.http.get(clip.url, headers={"Range": "bytes=100-", **validator})
        assert rest.headers["etag"] != clip.headers["etag"] and rest.headers["cache-control"] == "no-store"
    walk(client, LIVE | PAST)
    assert balances(server.stage("gate", "mask")) and balances(server.stage(None, "mask.footage"))

    server.http.delete(camera_path("gate")).raise_for_status()
    walk(client, PAST)
    assert server.http.get(f"{camera_path('gate')}/snapshot.jpg").status_code == 404

    # The first release did not say in a thumbnail where it was cut.
    server.stop()
    with closing(sqlite3.connect(tmp_path / "data/watchword.db")) as database, database:
        white = io.BytesIO()
        Image.new("RGB", (SIDE, SIDE), "white").save(white, "JPEG")
        database.execute("UPDATE thumbnails SET jpeg = ?", [white.getvalue()])
    walk(Client(serve(), "gate", url), PAST)


def test_a_mask_holds_in_the_small_stream(serve, rtsp):
    server = serve(cameras={"gate": watching(rtsp.url("large"), analysis_url=rtsp.url("h264"))})
    server.wait_for_state("gate", "online")
    with server.websocket(f"{camera_path('gate')}/video?stream=small", max_size=None) as socket:
        assert not any(map(is_masked, pictures_in(take_video(socket))))
        server.patch("gate", privacy_masks=MASKS)
        assert_masked(take_video(socket))
    assert server.stage("gate", "mask.small")["completed"] > server.stage("gate", "mask")["offered"] == 0


def test_a_visits_full_picture_is_the_main_streams_and_is_masked(serve, rtsp):
    camera = watching(rtsp.url("large"), analysis_url=rtsp.url("h264"), record="continuous", privacy_masks=MASKS)
    server = serve(cameras={"gate": camera})
    client = Client(server, "gate", "")
    wait_for(lambda: server.get("/api/v1/visits")["visits"], "a visit")
    path = client.visit()["picture"]
    wait_for(lambda: server.http.get(path, params={"full": 1}).is_success, "its footage")
    small, full = client.get(path), client.get(path, full=1)
    video = server.get(camera_path("gate"))["video"]
    assert jpeg_size(full) == (video["width"], video["height"]) > jpeg_size(small)
    assert_masked(full)


def test_the_tuning_feed_shows_no_outline_of_what_a_new_mask_hides(serve, rtsp):
    server = serve(cameras={"gate": watching(rtsp.url("h264"))})
    server.wait_for_frames("gate", 15)
    server.patch("gate", privacy_masks=[[[0, 0], [1, 0], [1, 0.2], [0, 0.2]]])
    with server.live("camera=gate&tuning=1") as socket:
        messages = (json.loads(socket.recv(PATIENCE)) for _ in range(30))
        motions = [message["mask"] for message in messages if message["kind"] == "tuning"]
    assert motions and all(each["runs"][0] >= each["width"] * int(each["height"] * 0.2) for each in motions)


def test_a_download_that_is_under_way_ends_when_a_mask_is_drawn(serve, clips, tmp_path):
    # It must be far larger than what the sockets hold.
    noisy = "-t 1 -vf scale=640:480,noise=alls=60:allf=t,fps=30 -preset ultrafast -qp 5"
    ffmpeg("-i", clips["h264"], *noisy.split(), tmp_path / "noisy.mp4")
    server = serve(cameras={"gate": watching(tmp_path / "noisy.mp4", record="continuous")})
    wait_for(lambda: sum(each["bytes"] for each in recordings(server)) > 16e6, "footage")
    with server.http.stream("GET", f"{camera_path('gate')}/clip.mp4", params=ALL_TIME) as reply:
        server.patch("gate", privacy_masks=MASKS)
        with pytest.raises(httpx.TransportError):
            reply.read()


def test_a_node_masks_the_footage_and_the_live_video_of_another(cluster, rtsp):
    url = rtsp.url("h264")
    nodes = cluster(2, cameras={"gate": watching(url, record="continuous", privacy_masks=MASKS)})
    other = nodes.any(but=nodes.owner("gate"))
    wait_for(lambda: recorded_seconds(other, "gate") > 1, "footage")
    routes = LIVE | PAST
    walk(Client(other, "gate", url), {key: routes[key] for key in routes if re.search(r"cameras.*(clip|video)", key)})


AWKWARD = ["open-gop", "turned", "sound", "long-gop", "odd-mjpeg", "resized", "noise"]


@dataclass
class Recorded:
    server: Server
    plain: dict


@pytest.fixture(scope="module")
def awkward(tmp_path_factory, clips):
    """Each camera has two stretches of footage, which `plain` holds as clips from before the masks were drawn."""
    folder = tmp_path_factory.mktemp("awkward")
    scene = ["-i", clips["h264"]]
    ffmpeg(*scene, "-c:v", "libx265", "-x265-params", "log-level=none:keyint=12:scenecut=0", folder / "open-gop.mp4")
    ffmpeg("-display_rotation", 90, *scene, "-c", "copy", folder / "turned.mp4")
    ffmpeg(*scene, "-f", "lavfi", "-i", "sine=440", "-t", 6, "-c:v", "copy", "-c:a", "aac", folder / "sound.mp4")
    ffmpeg(*scene, "-vf", "fps=60", "-preset", "ultrafast", "-g", 400, folder / "long-gop.mp4")
    ffmpeg(*scene, "-vf", "noise=alls=40:allf=t", "-preset", "ultrafast", "-g", 10, "-qp", 45, folder / "noise.mp4")
    ffmpeg(*scene, "-s", f"{WIDTH + 1}x{HEIGHT + 1}", "-pix_fmt", "yuv444p", folder / "odd.mp4")
    with ExitStack() as stack:
        urls = {name: folder / f"{name}.mp4" for name in AWKWARD} | {
            "odd-mjpeg": stack.enter_context(MjpegCamera(folder / "odd.mp4", folder)).url,
            "resized": clips["h264"],
        }
        cameras = {name: watching(url, record="continuous") for name, url in urls.items()}
        first = start_server(stack, folder, cameras=cameras)
        wait_for(lambda: all(recorded_seconds(first, name) > 4 for name in AWKWARD), "footage")
        first.stop()
        cameras["resized"]["url"] = str(clips["large"])
        server = start_server(stack, folder, cameras=cameras)
        wanted = {name: recorded_seconds(server, name) + 2 for name in AWKWARD}
        wait_for(lambda: all(recorded_seconds(server, name) > wanted[name] for name in AWKWARD), "more footage")
        for name in AWKWARD:
            server.patch(name, enabled=False)
        wait_for(lambda: not any(server.stage(name, "record")["queued"] for name in AWKWARD), "the last pictures")
        wait_for(lambda: not list(folder.glob("data/recordings/*/*.mp4")), "the files to be filed")
        plain = {name: save_clip(server, name, folder / f"{name}.plain.mp4") for name in AWKWARD}
        for name in AWKWARD:
            server.patch(name, privacy_masks=MASKS)
        yield Recorded(server, plain)


def times_in(source, kind="v"):
    packets = probe(source, "-select_streams", kind, "-show_entries", "packet=pts_time")["packets"]
    return sorted(time for each in packets if (time := float(each["pts_time"])) >= 0)


@pytest.mark.parametrize("camera", AWKWARD)
def test_a_masked_clip_keeps_every_picture_at_its_time(awkward, tmp_path, camera):
    reply = awkward.server.http.get(f"{camera_path(camera)}/clip.mp4", params=ALL_TIME)
    (clip := tmp_path / "clip.mp4").write_bytes(reply.content)
    assert_masked(reply.content)
    assert complaints(clip) == ""
    assert times_in(clip) == pytest.approx(times_in(awkward.plain[camera]), abs=0.001)
    video = probe(clip)["streams"][0]
    assert float(video["duration"]) == pytest.approx(float(reply.headers["x-clip-duration"]), abs=0.002)
    sizes = {"turned": (HEIGHT, WIDTH), "odd-mjpeg": (WIDTH + 2, HEIGHT + 2), "resized": (640, 480)}
    assert (video["width"], video["height"]) == sizes.get(camera, (WIDTH, HEIGHT))


def box_places(source):
    """Where the box is in each picture, by the part of it that the mask leaves."""
    options = ["-an", "-fps_mode", "passthrough", "-vf", "crop=iw:2:0:ih*0.64,scale=80:1", "-pix_fmt", "gray"]
    raw = subprocess.run(["ffmpeg", "-v", "error", "-i", source, *options, "-f", "rawvideo", "-"], capture_output=True)
    rows = [raw.stdout[at : at + 80] for at in range(0, len(raw.stdout), 80)]
    return [next((x for x, shade in enumerate(row) if shade > 180), -1) for row in rows]


@pytest.mark.parametrize("camera", ["long-gop", "sound"])
def test_what_is_not_masked_is_shown_when_it_was(awkward, tmp_path, camera):
    expected = box_places(awkward.plain[camera])
    assert max(expected) > 40
    assert box_places(save_clip(awkward.server, camera, tmp_path / "clip.mp4")) == pytest.approx(expected, abs=2)
    playlist = awkward.server.http.build_request("GET", f"{camera_path(camera)}/clip.m3u8", params=ALL_TIME).url
    assert box_places(str(playlist)) == pytest.approx(expected, abs=2)


def test_a_masked_clip_keeps_its_sound_and_starts_between_keyframes(awkward, tmp_path):
    clip = save_clip(awkward.server, "sound", tmp_path / "clip.mp4")
    assert times_in(clip, "a") == pytest.approx(times_in(awkward.plain["sound"], "a"), abs=0.001)
    start = seconds_of(recordings(awkward.server, "sound")[0]["start"])
    span = {"from": spelled(start + 1.45), "to": spelled(start + 2.95)}
    part = save_clip(awkward.server, "sound", tmp_path / "part.mp4", span)
    assert box_places(part) == pytest.approx(box_places(clip)[14:30], abs=1)
    assert times_in(part)[:3] == pytest.approx([0, 0.05, 0.15], abs=0.02)


def test_a_range_of_a_masked_clip_encodes_only_its_part_and_gives_the_same_bytes(awkward, tmp_path):
    server = awkward.server
    address = server.http.build_request("GET", f"{camera_path('sound')}/clip.mp4", params=ALL_TIME).url
    whole = server.http.get(address).content
    before = server.stage(None, "mask.footage")["offered"]
    for first, last in [(0, 9), (len(whole) // 2, len(whole) // 2), (len(whole) - 50, len(whole) - 1)]:
        assert server.http.get(address, headers={"Range": f"bytes={first}-{last}"}).content == whole[first : last + 1]
    assert server.stage(None, "mask.footage")["offered"] == before + 2
    (tmp_path / "clip.mp4").write_bytes(whole)
    one_picture = ["-an", "-frames", 1, "-f", "md5", "-"]
    sought = ffmpeg("-ss", 3.25, "-i", address, *one_picture)
    assert sought == ffmpeg("-i", tmp_path / "clip.mp4", "-ss", 3.25, *one_picture)
