"""A configuration file as editors save it and people type it, through the real program."""

import pytest

from bench.support.accuracy import MODELS
from bench.support.program import Server, watchword
from tests.support.odd_cameras import PASSWORD, USERNAME

TEXT = """\
speech: {{enabled: false}}
detector: {{region: {{enabled: false}}, sweep: {{enabled: false}}}}
cameras:
  玄関:
    url: {url}
    username: {username}
    password: {password} # A comment.
    zones:
      крыльцо: {{polygon: [[0, 0], [1, 0], [1, 1]], dwell: 10s}}
      حديقة: {{polygon: [[0, 0], [1, 0], [1, 1]], dwell: 10 s}}
    storage: {{max_size: 200GB}}
  κήπος:
    url: {url}
    enabled: false
    password: 007
    storage: {{max_size: 200 GiB}}
"""


@pytest.mark.parametrize(
    ("encoding", "line_end"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")],
    ids=["plain", "BOM", "UTF-16"],
)
def test_it_means_the_same_however_it_was_saved(tmp_path, locked, encoding, line_end):
    file, text = tmp_path / "watchword.yml", TEXT.format(url=locked, username=USERNAME, password=PASSWORD)
    file.write_text(text.replace("10 s", "10 sekunden"), encoding, newline=line_end)
    refused = watchword("check", "--config", file, status=1).stderr
    assert "line 10: cameras.玄関.zones.حديقة.dwell: must be a duration" in refused

    file.write_text(text, encoding, newline=line_end)
    assert "cameras: 2" in watchword("check", "--config", file).stdout
    with Server(tmp_path) as server:
        zones = server.wait_for_state("玄関", "online")["zones"]
        assert {name: zone["dwell"] for name, zone in zones.items()} == {"крыльцо": "10s", "حديقة": "10s"}
        sizes = {each["id"]: each["storage"]["max_size"] for each in server.get("/api/v1/cameras")["cameras"]}
        assert sizes == {"玄関": "200GB", "κήπος": "200 GiB"}


@pytest.mark.parametrize("model", ["auto", "yolov8n_int8"])
def test_check_names_a_label_that_the_model_lacks(tmp_path, shared_data, model):
    def check(labels, status):
        file = tmp_path / "watchword.yml"
        file.write_text(
            f"detector: {{model: {model}}}\ncameras:\n  gate:\n    url: rtsp://camera/\n    labels: {labels}"
        )
        return watchword("check", "--config", file, "--models", MODELS, status=status).stderr

    assert "label" not in check("[Person, “car”]", 0)
    assert 'no label "persn"; did you mean "person"?' in check("[persn]", 1)
    assert "put commas between labels" in check("person car", 1)
