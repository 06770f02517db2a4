"""Whether a camera that idles misses anything, and what large still pictures cost."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench.camera.capacity import SETTLING, add_cameras, cores_of
from bench.camera.online import EMPTY_STREET, camera_clip, ready_servers
from bench.overload.sharing import frame_age
from bench.support.cameras import RtspServer
from bench.support.processes import ffmpeg, output_of, peak_memory
from bench.support.program import Json, Server
from bench.support.scenes import COUNTED, ENCODING, Counted, crossings_in, make_counted, objects_in
from bench.vision.offline import Rows

STILL_SECONDS = 60
SCENES_AT_ONCE = 2
NOISE = "noise=alls=4:allf=t"
RATES = {
    "constant bit rate": "-b:v 600k -maxrate 600k -bufsize 600k -x264-params nal-hrd=cbr",
    "variable bit rate": "-crf 23",
    "H.265": "-c:v libx265 -preset ultrafast -x265-params log-level=none",
}


def after_stillness(video: Path, file: Path, seconds: float, rate: str = "") -> Path:
    """With a `rate`, the still part has sensor noise too, and the keyframes are 5 s apart."""
    graph = f"tpad=start_mode=clone:start_duration={seconds}" + (f",{NOISE}" if rate else "")
    keyframes = ["-g", 9999, "-force_key_frames", f"expr:gte(t,{5 if rate else 2}*n_forced)"]
    ffmpeg("-i", video, "-an", "-vf", graph, *ENCODING, "-bf", 0, *keyframes, *rate.split(), file)
    return file


def seconds_in(clip: Path) -> float:
    return float(output_of("ffprobe", "-v", "error", "-show_entries", "format=duration", "-of", "csv=p=0", clip))


def watch_both_ways(
    rtsp: RtspServer, server: Server, clip: Path, scene: Counted
) -> tuple[bool, list[Json], list[Json]]:
    """Whether the camera idled when the stillness ended, its events, and those of one that decodes every frame."""
    idling, awake = clip.stem, f"{clip.stem}-all"
    with rtsp.publish(idling, clip, seconds_in(clip)) as sent:
        server.put(idling, url=rtsp.url(idling), **scene.camera)
        server.put(awake, url=rtsp.url(idling), idle_frames="all", **scene.camera)
        time.sleep(STILL_SECONDS - 2)
        idled = server.figures(idling)["idle"]
        sent.process.wait()
    for camera in idling, awake:
        server.wait_for_state(camera, "offline")
        server.patch(camera, enabled=False)
    return idled, server.events(camera=idling), server.events(camera=awake)


def waking() -> Rows:
    """Each hard scene over RTSP after a minute of its first picture, to a camera that may idle and one that may not."""
    yield "Scene", "Idled", "Objects; crossings", "The same with every frame decoded"
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(32) as pool:
        videos = make_counted(Path(scratch))
        cases = [
            *(("fast-car.mp4", rate) for rate in RATES),
            *((name, "") for name in COUNTED if name != "fast-car.mp4"),
        ]
        clips = [
            after_stillness(videos[name], Path(scratch, f"scene{number}.mp4"), STILL_SECONDS, RATES.get(rate, ""))
            for number, (name, rate) in enumerate(cases)
        ]
        with ready_servers() as (rtsp, server):
            runs = []
            for clip, (name, _) in zip(clips, cases, strict=True):
                runs.append(pool.submit(watch_both_ways, rtsp, server, clip, COUNTED[name]))
                time.sleep((seconds_in(clip) - STILL_SECONDS) / SCENES_AT_ONCE)
            for (name, rate), run in zip(cases, runs, strict=True):
                idled, *both = run.result()
                counts = [f"{dict(sorted(objects_in(events).items()))}; {crossings_in(events)}" for events in both]
                yield f"{name} {rate}".strip(), idled, *counts


def large() -> Rows:
    """Eight still 3840x2160 cameras at 14 fps and 8 Mbit/s, with sensor noise, for 20 s."""
    picture = f"{EMPTY_STREET},scale=3840:2160,{NOISE}"
    clip = camera_clip("empty-4k.mp4", f"-t 6 -vf {picture} -r 14 -g 28 -b:v 8M -maxrate 8M -bufsize 8M")
    yield "Cores", "Peak MiB", "Idle", "Frame age p95 of the worst, ms", "Overload step"
    with ready_servers() as (rtsp, server), rtsp.publish("still", clip):
        add_cameras(server, rtsp, "still", 8)
        time.sleep(3 * SETTLING)
        [cores] = cores_of(server, seconds=20)
        stats = server.get("/api/v1/stats")
        idle = sum(camera["idle"] for camera in stats["cameras"])
        memory = peak_memory(server.process.pid)
        yield f"{cores:.2f}", f"{memory:.0f}", idle, f"{frame_age(stats):.0f}", stats["overload"]["step"]
