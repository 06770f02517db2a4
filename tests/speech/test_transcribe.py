"""The transcribe command."""

import json
import shutil
import subprocess

import pytest

from bench.support.accuracy import MODELS
from bench.support.processes import ffmpeg
from bench.support.program import PROGRAM, json_lines, watchword
from bench.support.whisper import JFK, SPEECH, join, librispeech, true_texts, word_error_rate
from tests.support.speaking_camera import bare_words, has_famous_words

pytestmark = pytest.mark.usefixtures("shared_data")


@pytest.fixture(scope="module")
def transcribe(whisper_tiny):
    return lambda *arguments, **more: watchword("transcribe", *arguments, "--model", whisper_tiny, **more)


def test_awkward_files_give_their_stated_results_and_bad_ones_stop_no_others(transcribe, awkward_audio):
    files = {kind.name: sorted(map(str, kind.iterdir())) for kind in awkward_audio.iterdir()}
    given = [*files["refuse"], *files["same-words"], *files["no-words"], *files["partial"]]
    done = transcribe(*given, "--format", "tsv", status=1)
    texts = dict(row.split("\t") for row in done.stdout.splitlines())
    assert list(texts) == given[len(files["refuse"]) :]
    for file in files["same-words"]:
        assert has_famous_words(texts[file]), file
        assert file not in done.stderr
    assert {texts[file] for file in files["no-words"]} == {""}
    assert "fellow americans" in bare_words(texts[files["partial"][0]])
    causes = {"cut-off.flac": "cut off", "empty.wav": "empty", "web-page.mp3": "web page", "no-audio.mp4": "no audio"}
    for name, cause in causes.items():
        assert any(cause in line.partition(name)[2] for line in done.stderr.splitlines()), name


def test_a_single_short_word_is_recognised(transcribe, tmp_path):
    ffmpeg("-ss", 5.85, "-t", 0.6, "-i", JFK, tmp_path / "word.wav")
    assert "country" in bare_words(transcribe(tmp_path / "word.wav", "--language", "en").stdout)


def test_a_long_file_is_cut_without_losing_words_and_the_same_on_any_number_of_threads(transcribe, tmp_path):
    clips = librispeech()[::12]
    command = [join(clips, tmp_path / "joined.flac"), "--format", "json", "--words"]
    [heard] = json_lines(transcribe(*command, "--threads", 3).stdout)
    assert heard["duration"] > 60
    assert word_error_rate([" ".join(true_texts(clips))], [heard["text"]]) < 15
    times = [time for word in heard["words"] for time in (word["start"], word["end"])]
    assert times == sorted(times)
    assert times[-1] == pytest.approx(heard["duration"], abs=1.5)
    assert json_lines(transcribe(*command, "--threads", 1).stdout) == [heard]


def test_words_are_timed_from_the_start_of_the_file(transcribe, tmp_path):
    ffmpeg("-i", JFK, "-af", "adelay=100s", tmp_path / "late.flac")
    early, late = json_lines(transcribe(JFK, tmp_path / "late.flac", "--format", "json", "--words").stdout)
    starts = [[word["start"] for word in heard["words"] if "country" in word["word"]] for heard in (early, late)]
    assert starts[0] == pytest.approx([5.9, 10.0], abs=0.3)
    assert starts[1] == pytest.approx([105.9, 110.0], abs=0.3)


@pytest.mark.parametrize("form", ["text", "tsv", "json", "srt", "vtt"])
def test_chinese_and_japanese_are_valid_utf8(transcribe, tmp_path, form):
    transcribe(*sorted((SPEECH / "fleurs").glob("*.wav")), "--format", form, "--words", "--output-dir", tmp_path)
    texts = [file.read_bytes().decode() for file in sorted(tmp_path.iterdir())]
    if form == "json":
        assert [json.loads(text)["language"] for text in texts] == ["ja", "zh"]
        texts = [" ".join(word["word"] for word in json.loads(text)["words"]) for text in texts]
    assert len(texts) == 2
    for text in texts:
        assert sum(letter > "\u3040" for letter in text) > 5
        assert "\ufffd" not in text


def test_subtitles_open_in_ffmpeg(transcribe, tmp_path):
    for form in ["srt", "vtt"]:
        transcribe(JFK, "--format", form, "--output-dir", tmp_path)
        assert "fellow Americans" in ffmpeg("-i", tmp_path / f"jfk.{form}", "-f", "ass", "-")
    assert "--output-dir" in transcribe(JFK, JFK, "--format", "srt", status=2).stderr


def test_sound_may_come_through_a_pipe(whisper_tiny):
    command = [PROGRAM, "transcribe", "-", "--model", whisper_tiny]
    assert has_famous_words(subprocess.check_output(command, input=JFK.read_bytes()).decode())


def test_words_are_printed_while_a_pipe_still_plays(whisper_tiny):
    command = [PROGRAM, "transcribe", "-", "--model", whisper_tiny]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(JFK.read_bytes()[:-32000])
        process.stdin.flush()
        assert b"Americans" in process.stdout.readline()
        assert "what you can do" in bare_words(process.communicate()[0].decode())


def test_a_folder_is_walked_and_what_is_done_or_edited_is_left_alone(transcribe, tmp_path):
    (tmp_path / "talks/inner").mkdir(parents=True)
    for name in ["a.wav", "a.FLAC", "inner/b.mp3"]:
        ffmpeg("-i", JFK, "-t", 2.5, tmp_path / "talks" / name)
    (tmp_path / "talks/notes.pdf").touch()
    (tmp_path / "talks/broken.mp3").write_text("not sound")
    assert "broken.mp3" in transcribe(tmp_path / "talks", "--format", "text,srt", status=1).stderr
    (tmp_path / "talks/broken.mp3").unlink()
    texts = sorted(str(file.relative_to(tmp_path / "talks")) for file in tmp_path.rglob("*.srt"))
    assert texts == ["a.FLAC.srt", "a.wav.srt", "inner/b.srt"]

    command = [tmp_path / "talks", "--output-dir", tmp_path / "out"]
    transcribe(*command)
    edited, lost = tmp_path / "out/inner/b.txt", tmp_path / "out/a.wav.txt"
    edited.write_text("corrected")
    lost.unlink()
    assert "skipped 2 of 3" in transcribe(*command).stderr
    assert (edited.read_text(), "fellow" in lost.read_text()) == ("corrected", True)
    transcribe(tmp_path / "talks/inner/b.mp3", "--output-dir", edited.parent)
    assert edited.read_text() == "corrected"
    transcribe(tmp_path / "talks/inner/b.mp3", "--output-dir", edited.parent, "--overwrite")
    assert "fellow" in edited.read_text()


def test_the_configured_device_is_not_ignored(transcribe, tmp_path):
    (tmp_path / "gpu.yml").write_text("device: cuda")
    assert "cuda" in transcribe(JFK, "--config", tmp_path / "gpu.yml", status=1).stderr.lower()


def test_no_output_overwrites_another(transcribe, tmp_path):
    twin = shutil.copy(JFK, tmp_path / "jfk.mp3")
    assert "both be written" in transcribe(JFK, twin, "--output-dir", tmp_path / "texts", status=1).stderr


def test_a_playlist_opens_no_other_file(transcribe, tmp_path):
    shutil.copy(JFK, tmp_path / "private.wav")
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile private.wav\n")
    done = transcribe(tmp_path / "list.wav", status=1)
    assert "playlist" in done.stderr
    assert done.stdout == ""


def test_the_user_s_own_voice_detector_is_used(transcribe, tmp_path):
    assert has_famous_words(transcribe(JFK, "--models", MODELS).stdout)
    shutil.copy(MODELS / "yolox_nano.onnx", tmp_path / "silero_vad.onnx")
    assert "not Silero VAD" in transcribe(JFK, "--models", tmp_path, status=1).stderr


def test_a_wrong_language_or_model_is_explained(transcribe):
    assert "did you mean german" in transcribe(JFK, "--language", "germn", status=1).stderr
    assert "whisper-tiny" in watchword("transcribe", JFK, "--model", "teeny", status=1).stderr
