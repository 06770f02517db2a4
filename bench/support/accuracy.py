"""Scores the program's output on the shared data. The tests hold it to the targets; the benchmarks print both."""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from bench.support.processes import ROOT, output_of
from bench.support.program import Json, json_lines, watchword

SHARED = ROOT.parent / "shared"
MODELS = SHARED / "data/models"
CARS = SHARED / "data/video/cars.mp4"
STREET = SHARED / "data/video/pets09-s2l1.avi"
STREET_TRUTH = SHARED / "data/tracks/pets09-s2l1.truth.txt"
STREET_FRAMES, STREET_FPS, STREET_WIDTH, STREET_HEIGHT = 795, 10, 768, 576

MIDDLE_LINE = {"middle": {"from": [0.5, 0], "to": [0.5, 1]}}
TRUE_CROSSINGS = {"left_to_right": 14, "right_to_left": 18}
LEAST_MOTA, LEAST_IDF1, CROSSINGS_MARGIN = 80, 85, 2
TRUE_CARS = 4
REFERENCE_AP50 = {"yolox_nano": 46.6, "yolov5n_fp16": 55.0, "yolov8n_int8": 57.7, "picodet_s_416": 58.0}
AP50_MARGIN = 3


def score(measure: str, truth: str, result: str) -> Json:
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "truth"), Path(folder, "result")
        files[0].write_text(truth)
        files[1].write_text(result)
        return json.loads(output_of(sys.executable, SHARED / "tools/score.py", measure, *files))


def count_crossings(events: list[Json]) -> Counter[str]:
    return Counter(event["direction"] for event in events if event["type"] == "line.cross")


def street_tracks() -> str:
    return watchword("analyze", STREET, "--models", MODELS, "--format", "mot").stdout


def street_crossings() -> Counter[str]:
    with tempfile.NamedTemporaryFile("w", suffix=".yml") as file:
        json.dump({"cameras": {"street": {"url": str(STREET), "lines": MIDDLE_LINE}}}, file)
        file.flush()
        return count_crossings(
            json_lines(watchword("analyze", STREET, "--models", MODELS, "--config", file.name).stdout)
        )


def count_cars() -> int:
    events = json_lines(watchword("analyze", CARS, "--labels", "unknown").stdout)
    return sum(event["type"] == "object.start" for event in events)


def detector_ap50(model: str) -> float:
    truth = (SHARED / "data/coco/instances.json").read_text()
    categories = sorted(category["id"] for category in json.loads(truth)["categories"])
    images = sorted((SHARED / "data/coco/images").glob("*.jpg"))
    found = watchword("detect", *images, "--model", MODELS / f"{model}.onnx", "--min-score", 0.05)
    boxes = [
        {
            "image_id": int(Path(line["file"]).stem),
            "category_id": categories[detection["class"]],
            "bbox": detection["box"],
            "score": detection["score"],
        }
        for line in json_lines(found.stdout)
        for detection in line["detections"]
    ]
    return float(score("coco", truth, json.dumps(boxes))["ap50"])
