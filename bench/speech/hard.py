"""Speakers, subtitles and vocabulary, with whisper-base. Each benchmark yields a table's rows, its heading first."""

import random
import re
import resource
import tempfile
from collections import Counter
from itertools import pairwise
from pathlib import Path

from bench.support.accuracy import MODELS, score
from bench.support.cues import CUE_LIMITS, cues_in, faults_of, words_astray
from bench.support.processes import ffmpeg
from bench.support.program import Json, json_lines, watchword
from bench.support.whisper import MEETINGS, SPEECH, librispeech, true_texts, whisper_folder, word_error_rate
from bench.vision.offline import Rows

# Those that are spoken in the LibriSpeech clips, model-labelled.
NAMES = (Path(__file__).parent / "names.txt").read_text().split()


def transcribe(*arguments: object) -> tuple[str, float]:
    """What it prints, and its CPU time."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    printed = watchword("transcribe", *arguments, "--model", whisper_folder("base"), "--models", MODELS).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return printed, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def conversation(file: Path, seed: int, people: int, turns: int) -> str:
    """Writes LibriSpeech's readers taking turns of 2 to 6 s, and gives who speaks when."""
    chance, clips = random.Random(seed), librispeech()
    readers = chance.sample(sorted({clip.name.split("-")[0] for clip in clips}), people)
    inputs: list[object] = []
    filters, truth, now = "", "", 0.0
    for turn in range(turns):
        reader = readers[turn] if turn < people else chance.choice(readers)
        length = round(chance.uniform(2, 6), 2)
        inputs += [
            "-stream_loop",
            3,
            "-ss",
            0.4,
            "-i",
            chance.choice([c for c in clips if c.name.startswith(f"{reader}-")]),
        ]
        filters += f"[{turn}]asetpts=N/SR/TB,atrim=0:{length},apad=pad_dur=0.3[t{turn}];"
        truth += f"SPEAKER {file.stem} 1 {now:.2f} {length} <NA> <NA> {reader} <NA> <NA>\n"
        now += length + 0.3
    ffmpeg(
        *inputs,
        "-filter_complex",
        filters + "".join(f"[t{turn}]" for turn in range(turns)) + f"concat={turns}:0:1",
        file,
    )
    return truth


def speakers() -> Rows:
    """`score.py speakers`, with the count not given. The conversations are made of LibriSpeech's readers."""
    yield "Recordings", "Confused, %", "Missed, %", "CPU added, %"
    with tempfile.TemporaryDirectory() as folder:
        made = [Path(folder, f"talk{people}.flac") for people in (2, 3, 4, 6)]
        sets = {
            "Meetings": (MEETINGS, "".join(clip.with_suffix(".rttm").read_text() for clip in MEETINGS)),
            "Conversations": (made, "".join(conversation(file, 17, int(file.stem[4:]), 20) for file in made)),
        }
        for name, (files, truth) in sets.items():
            (turns, labelled), (_, plain) = transcribe(*files, "--format", "rttm"), transcribe(*files)
            scores = score("speakers", truth, turns)
            yield name, scores["confused"], scores["missed"], round(100 * (labelled / plain - 1))


def turns() -> Rows:
    """The turns in the meeting clips that get no word."""
    yield "Turns", "Without a word", "Of those, a second or more alone"
    missed, count = [], 0
    for clip, heard in zip(MEETINGS, json_lines(transcribe(*MEETINGS, "--format", "json", "--words")[0]), strict=True):
        for line in clip.with_suffix(".rttm").read_text().splitlines():
            start, length = map(float, line.split()[3:5])
            count += 1
            if not any(word["end"] > start and word["start"] < start + length for word in heard["words"]):
                missed.append(length)
    yield count, len(missed), sum(length >= 1 for length in missed)


def subtitles() -> Rows:
    """SRT with the default limits, against the words' times in the JSON."""
    yield "Recordings", "Cues", "Within all limits, %", *CUE_LIMITS, "Words lost or moved by over 0.3 s"
    for name, files in {"LibriSpeech": librispeech(), "FLEURS": sorted((SPEECH / "fleurs").glob("fleurs*"))}.items():
        with tempfile.TemporaryDirectory() as folder:
            transcribe(*files, "--format", "srt,json", "--words", "--output-dir", folder)
            faults, astray = [], 0
            for file in Path(folder).glob("*.srt"):
                cues = cues_in(file.read_text())
                faults += [faults_of(cue, after) for cue, after in pairwise([*cues, None]) if cue]
                astray += words_astray(json_lines(file.with_suffix(".json").read_text())[0]["words"], cues)
        counts = Counter(fault for each in faults for fault in each)
        yield (
            name,
            len(faults),
            round(100 * faults.count([]) / len(faults), 1),
            *(counts[each] for each in CUE_LIMITS),
            astray,
        )


def invented_names(count: int) -> list[str]:
    chance = random.Random(1)
    starts = (
        "Ash Bal Bren Cal Car Dal Dun El Fair Gar Hal Hol Kel Kings Lang Mar Mor Nor Pem Ros Sand Stan Thorn War Win"
    )
    ends = "berg bury by den dor ford gan ham ina ington ley lin low man mont ner ovich rick sen son ton well wick"
    return chance.sample([start + end for start in starts.split() for end in ends.split()], count)


def name_scores(truths: list[str], texts: list[str]) -> tuple[str, float]:
    """How many of the spoken names are right, and the WER of the other words."""
    listed = {name.lower() for name in NAMES}

    def words(text: str) -> list[str]:
        return re.findall(r"[\w']+", re.sub(r"'s\b", "", text.lower()))

    said = right = 0
    for truth, text in zip(truths, texts, strict=True):
        names = Counter(word for word in words(truth) if word in listed)
        said, right = said + names.total(), right + (names & Counter(words(text))).total()
    plain = [at for at, truth in enumerate(truths) if not listed & set(words(truth))]
    return f"{right} of {said}", word_error_rate([truths[at] for at in plain], [texts[at] for at in plain])


def vocabulary() -> Rows:
    """LibriSpeech with its names among 300 terms. The bonus was chosen on the first half of the clips."""
    yield "Clips", "Decoding", "Names right", "WER of clips with no name", "WER", "CPU, s"
    with tempfile.TemporaryDirectory() as folder:
        terms = Path(folder, "terms.txt")
        terms.write_text("\n".join(NAMES + invented_names(300 - len(NAMES))))
        ways: dict[str, list[Json]] = {"Greedy": [], "300 terms": ["--keywords", terms], "5 beams": ["--beam-size", 5]}
        for half, clips in {"First half": librispeech()[:60], "Second half": librispeech()[60:]}.items():
            for way, arguments in ways.items():
                printed, cpu = transcribe(*clips, "--format", "json", *arguments)
                texts, truths = [line["text"] for line in json_lines(printed)], true_texts(clips)
                yield half, way, *name_scores(truths, texts), word_error_rate(truths, texts), round(cpu, 1)
