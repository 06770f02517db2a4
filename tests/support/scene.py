"""A scene that needs no model: every 6 s, a chequered box crosses a still background from left to right."""

import io
import json

from PIL import Image

from bench.support.accuracy import MIDDLE_LINE
from bench.support.processes import ffmpeg, output_of

WIDTH, HEIGHT, FPS, SECONDS = 320, 240, 10, 6
BOX_TOP, BOX_WIDTH, BOX_HEIGHT = 100, 48, 64
ZONES = {"porch": {"polygon": [[0.4, 0.4], [0.7, 0.4], [0.7, 0.9], [0.4, 0.9]], "dwell": "500ms"}}
STORY = ["object.start", "zone.enter", "line.cross", "zone.exit", "object.end"]


def box_left(seconds):
    return 100 * seconds - 150


def make_scene(file, options):
    def still(size, pattern):
        return f"color=s={size}:r={FPS}:d={1 / FPS},format=yuv420p,geq={pattern},loop=-1:1"

    background = still(f"{WIDTH}x{HEIGHT}", "lum='90+Y/6+8*sin(X/9)':cb=128:cr=128")
    box = still(f"{BOX_WIDTH}x{BOX_HEIGHT}", "lum='20+210*mod(floor(X/8)+floor(Y/8),2)':cb=100:cr=170:a=255")
    graph = f"{background}[a];{box}[b];[a][b]overlay=x='100*mod(t,{SECONDS})-150':y={BOX_TOP}"
    ffmpeg("-f", "lavfi", "-i", graph, "-t", SECONDS, "-preset", "veryfast", *options.split(), file)
    return file


def watching(url, **settings):
    """The settings of a camera that sees the scene."""
    return {"url": str(url), "labels": ["unknown"], "zones": ZONES, "lines": MIDDLE_LINE, **settings}


def jpeg_size(data):
    picture = Image.open(io.BytesIO(data), formats=["JPEG"])
    picture.load()
    return picture.size


def describe_video(file):
    described = output_of("ffprobe", "-v", "error", "-count_frames", "-show_streams", "-of", "json", file)
    return json.loads(described)["streams"][0]
