"""Reads SRT, and holds it to a broadcaster's limits."""

import re
from dataclasses import dataclass

from bench.support.program import Json

CUE_LIMITS = "Too wide", "Too fast", "Too short or long", "No gap"


@dataclass
class Cue:
    start: float
    end: float
    lines: list[str]


def cues_in(srt: str) -> list[Cue]:
    cues = []
    for block in filter(None, srt.split("\n\n")):
        _, times, *lines = block.splitlines()
        start, end = (
            3600 * int(h) + 60 * int(m) + int(s) + int(ms) / 1000
            for h, m, s, ms in re.findall(r"(\d+):(\d+):(\d+),(\d+)", times)
        )
        cues.append(Cue(start, end, lines))
    return cues


def faults_of(cue: Cue, after: Cue | None) -> list[str]:
    text, seconds = " ".join(cue.lines), cue.end - cue.start
    wide = sum(letter > "\u2e80" for letter in text) > 0.8 * len(text)
    broken = [
        len(cue.lines) > 2 or max(map(len, cue.lines)) > (17 if wide else 42),
        len(text) / seconds > (10 if wide else 20),
        not 0.83 <= seconds <= 7.001,
        after is not None and after.start - cue.end < 0.08,
    ]
    return [name for name, is_broken in zip(CUE_LIMITS, broken, strict=True) if is_broken]


def words_astray(words: list[Json], cues: list[Cue]) -> int:
    """Those that are missing, or that lie over 0.3 s outside their cue."""
    letters = [(letter, cue) for cue in cues for letter in "".join("".join(cue.lines).split())]
    astray = 0
    for word in words:
        text = "".join(word["word"].split())
        own, letters = letters[: len(text)], letters[len(text) :]
        is_there = "".join(letter for letter, _ in own) == text
        astray += not (is_there and own[0][1].start - 0.3 <= word["start"] and word["end"] <= own[-1][1].end + 0.3)
    return astray
