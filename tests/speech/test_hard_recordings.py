"""Recordings as people really bring them, with the default model and settings."""

import re
from itertools import pairwise

import pytest

from bench.support.accuracy import MODELS, SHARED, score
from bench.support.cues import cues_in, faults_of, words_astray
from bench.support.processes import ffmpeg, output_of
from bench.support.program import json_lines, watchword
from bench.support.whisper import JFK, MEETINGS, SPEECH, join, librispeech, whisper_folder
from tests.support.speaking_camera import bare_words, has_famous_words

LAMPS = SPEECH / "librispeech/1089-134686-0002.flac"
COTTON = SPEECH / "librispeech/1995-1826-0002.flac"
GERMAN = SPEECH / "fleurs/fleurs-de-001.ogg"


@pytest.fixture(scope="module")
def transcribe(shared_data):
    model = ["--model", whisper_folder("base"), "--models", MODELS]
    return lambda *arguments: json_lines(
        watchword("transcribe", *arguments, *model, "--format", "json", "--words").stdout
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory, shared_data):
    made = tmp_path_factory.mktemp("hard")
    output_of(SHARED / "tools/make-hard-inputs", "audio", made)
    ffmpeg("-i", SPEECH / "meetings/sample.wav", "-t", 7.5, made / "hello.wav")
    ffmpeg(
        "-i",
        LAMPS,
        "-i",
        GERMAN,
        "-filter_complex",
        "[0]apad=pad_dur=0.3[a];[1]aformat=r=16000:cl=mono[b];[a][b]concat=2:0:1",
        made / "short-pause.wav",
    )
    ffmpeg(
        "-i",
        JFK,
        "-af",
        "asplit[a][b];[b]adelay=12,lowpass=2500,volume=0.4[c];[a][c]amerge",
        made / "two-microphones.wav",
    )
    return made


@pytest.fixture(scope="module")
def heard(transcribe, folder):
    files = sorted(folder.iterdir())
    return dict(zip((file.name for file in files), transcribe(*files), strict=True))


def start_of(result, word):
    return next(each["start"] for each in result["words"] if bare_words(each["word"]) == word)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("quiet-speaker-10.wav", ["nightfall", "preconceived", "deliberate"]),
        ("quiet-speaker-20.wav", ["residence", "golden", "palace"]),
        ("quiet-speaker-30.wav", ["congratulations", "college", "please"]),
        ("hello.wav", ["hello"]),
        ("music-first.wav", ["^after early nightfall the yellow lamps", "quarter"]),
    ],
)
def test_every_sentence_is_there(heard, name, words):
    assert re.search(".*".join(words), bare_words(heard[name]["text"]))


def test_times_are_those_that_a_player_shows(heard):
    assert heard["sound-starts-late.mkv"]["segments"][0]["start"] == pytest.approx(5.3, abs=0.35)
    assert "warnings" not in heard["sound-starts-late.mkv"]
    assert start_of(heard["gap-in-sound.mkv"], "so") == pytest.approx(17.6, abs=0.4)
    assert start_of(heard["music-first.wav"], "after") == pytest.approx(40.4, abs=0.35)
    assert start_of(heard["broadcast.ts"], "so") == pytest.approx(0.6, abs=0.4)


@pytest.mark.parametrize("name", ["broadcast.ts", "dialogue-in-centre.flac", "two-microphones.wav"])
def test_one_speech_is_heard_once(heard, name):
    assert has_famous_words(heard[name]["text"])
    assert heard[name]["text"].count("Americans") == 1


def test_two_callers_are_each_whole_and_a_speaker_of_their_own(transcribe, folder):
    [result] = transcribe(folder / "two-callers.wav", "--speakers", "auto")
    sides = {(each["channel"], each["speaker"]): "" for each in result["segments"]}
    for each in result["segments"]:
        sides[each["channel"], each["speaker"]] += each["text"]
    assert list(sides) == [(0, "A"), (1, "B")]
    assert re.search("nightfall.*quarter", sides[0, "A"])
    assert re.search("Taylor.*cotton", sides[1, "B"])


@pytest.mark.parametrize(
    ("name", "codes"), [("three-languages.wav", ["en", "de", "es"]), ("short-pause.wav", ["en", "de"])]
)
def test_each_language_is_written_as_itself_and_marked(heard, name, codes):
    segments = heard[name]["segments"]
    assert list(dict.fromkeys(each["language"] for each in segments)) == codes
    assert not re.search(r"\b(the|and|of)\b", " ".join(each["text"] for each in segments if each["language"] != "en"))


def test_the_other_track_is_named_and_can_be_chosen(heard, transcribe, folder):
    assert heard["two-tracks.mkv"]["language"] == "de"
    assert "track 2 (en)" in heard["two-tracks.mkv"]["warnings"][0]
    [chosen] = transcribe(folder / "two-tracks.mkv", "--track", "en")
    assert has_famous_words(chosen["text"])
    assert "warnings" not in chosen
    with pytest.raises(RuntimeError, match=r"only 1 \(de\), 2 \(en\)"):
        transcribe(folder / "two-tracks.mkv", "--track", 3)


def test_a_prompt_takes_no_spoken_words_away_and_a_long_one_is_warned_of(transcribe):
    [result] = transcribe(
        LAMPS, "--prompt", "Mind the gap. " * 100 + "After early nightfall the yellow lamps would light up"
    )
    assert bare_words(result["text"]).startswith("after early nightfall the yellow lamps would light up here")
    assert "only its end" in result["warnings"][0]


def test_meetings_are_in_english_and_their_speakers_are_told_apart(transcribe):
    clips = [clip for clip in MEETINGS if clip.stem in {"trn00", "dev00", "sample"}]
    results = transcribe(*clips, "--speakers", "auto")
    assert {each["language"] for result in results for each in result["segments"]} == {"en"}
    turns = "".join(
        f"SPEAKER {clip.stem} 1 {each['start']} {each['end'] - each['start']} - - {each['speaker']}\n"
        for clip, result in zip(clips, results, strict=True)
        for each in result["segments"]
    )
    scores = score("speakers", "".join(clip.with_suffix(".rttm").read_text() for clip in clips), turns)
    assert scores["confused"] < 10
    assert scores["missed"] < 20


def test_a_sample_names_its_voice(transcribe, tmp_path):
    file = join([LAMPS, COTTON], tmp_path / "two.flac")
    [result] = transcribe(file, "--voice", f"Second reader={COTTON.with_name('1995-1826-0000.flac')}")
    assert list(dict.fromkeys(each["speaker"] for each in result["segments"])) == ["A", "Second reader"]


def test_listed_names_are_spelt_as_listed_and_other_words_stay(transcribe, tmp_path):
    clips = [clip for clip in librispeech() if clip.name.startswith(("4446-2271-0000", "1188-133604-0000"))]
    # As Notepad saves it.
    (tmp_path / "terms.txt").write_text("Mainhall\r\nTintoret\r\nYellowknife\r\nNightingale\r\n", encoding="utf-16")
    *named, other = transcribe(*clips, LAMPS, "--keywords", tmp_path / "terms.txt")
    assert re.search("Tintoret.*Mainhall", " ".join(result["text"] for result in named))
    assert other["text"] == transcribe(LAMPS)[0]["text"]
    assert "yellow lamps" in transcribe(LAMPS, "--beam-size", 5)[0]["text"]


def test_voice_detection_can_be_made_stricter_and_turned_off(transcribe, folder):
    assert transcribe(folder / "hello.wav", "--voice-threshold", 1)[0]["text"] == ""
    assert "hello" in bare_words(transcribe(folder / "hello.wav", "--voice-threshold", 0)[0]["text"])


def test_subtitles_keep_a_broadcasters_limits_and_every_word(whisper_tiny, tmp_path, shared_data):
    files = [join(librispeech()[:6], tmp_path / "read.flac"), *sorted((SPEECH / "fleurs").glob("*.wav"))]
    watchword(
        "transcribe", *files, "--model", whisper_tiny, "--format", "srt,json", "--words", "--output-dir", tmp_path
    )
    for file in files:
        cues = cues_in((tmp_path / f"{file.stem}.srt").read_text())
        assert words_astray(json_lines((tmp_path / f"{file.stem}.json").read_text())[0]["words"], cues) == 0
        assert [fault for pair in pairwise([*cues, None]) for fault in faults_of(*pair)] in ([], ["Too fast"])
