"""What the speech tests say, and how they judge what was heard."""

import re
import wave

from bench.support.processes import ffmpeg
from bench.support.whisper import JFK

FAMOUS_WORDS = "ask not what your country can do for you ask what you can do for your country"


def bare_words(text):
    return " ".join(re.findall(r"[\w']+", text.lower()))


def has_famous_words(text):
    return FAMOUS_WORDS in bare_words(text)


def famous_pcm():
    with wave.open(str(JFK)) as sound:
        return sound.readframes(sound.getnframes())


def repeated_speech(file, times):
    """The 11 s clip over and over, with 2 s between."""
    ffmpeg("-i", JFK, "-af", f"apad=whole_dur=13,aloop={times - 1}:size={13 * 16000}", file)
    return file


def unmeasured_speech(folder):
    """An hour that states no length, so nothing foretells how long it takes."""
    ffmpeg("-i", JFK, "-b:a", "12k", folder / "once.opus")
    ffmpeg("-stream_loop", 330, "-i", folder / "once.opus", "-c", "copy", "-live", 1, folder / "hour.webm")
    return folder / "hour.webm"
