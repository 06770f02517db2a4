"""A clip whose sound and picture can be compared: every 2 s it turns white and beeps, for half a second."""

from pathlib import Path

from bench.support.processes import ffmpeg

SOUNDS = {"aac": "-c:a aac -ar 48000", "g711": "-c:a pcm_mulaw -ar 8000"}
# FFmpeg would gather AAC frames, and MediaMTX would then stamp them with their late arrival.
UNGATHERED = "-muxdelay 0"
# For a page. Both are noted by the clock of its sound.
NOTE_FLASHES_AND_BEEPS = """
    window.beeps = []; window.flashes = [];
    let context, loud = true, bright = true;
    const start = AudioBufferSourceNode.prototype.start;
    AudioBufferSourceNode.prototype.start = function (when) {
        context = this.context;
        const first = this.buffer.getChannelData(0).findIndex((sample) => Math.abs(sample) > 0.2);
        if (first >= 0 && !loud) beeps.push(when + first / this.buffer.sampleRate);
        loud = first >= 0;
        start.call(this, when);
    };
    window.watchFlashes = (video) => video.requestVideoFrameCallback(() => {
        const canvas = new OffscreenCanvas(1, 1).getContext("2d");
        canvas.drawImage(video, 0, 0, 1, 1);
        const white = canvas.getImageData(0, 0, 1, 1).data[0] > 200;
        if (white && !bright && context) flashes.push(context.currentTime - context.outputLatency);
        bright = white;
        watchFlashes(video);
    });"""


def make_flashes(folder: Path, sound: str) -> Path:
    file = folder / f"flashes-{sound}.mkv"
    picture = "color=c=gray:s=160x120:r=20,drawbox=t=fill:c=white:enable='lt(mod(t,2),0.5)'"
    beeps = "aevalsrc='0.5*sin(2*PI*800*t)*lt(mod(t,2),0.5)'"
    sources = ["-f", "lavfi", "-i", picture, "-f", "lavfi", "-i", beeps, "-t", 120]
    ffmpeg(*sources, "-c:v", "libx264", "-preset", "veryfast", "-bf", 0, "-g", 20, *SOUNDS[sound].split(), file)
    return file
