"""The usual Python pipeline: OpenCV, YOLOX on ONNX Runtime, and ByteTrack. It runs with the Python of
bench/peers/requirements.txt, and on one thread, which costs it the least CPU.

The arguments name a function and give its arguments as a JSON list. The result is printed as JSON.
"""

import json
import sys
import time
from typing import Any

import cv2
import numpy
import onnxruntime
import supervision
from trackers import ByteTrackTracker


class People:
    def __init__(self, model: str):
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(model, options)
        self.input = self.session.get_inputs()[0]
        self.side = self.input.shape[2]
        cells = [
            (x, y, stride)
            for stride in (8, 16, 32)
            for y in range(self.side // stride)
            for x in range(self.side // stride)
        ]
        self.cells = numpy.array(cells, numpy.float32)

    def detect(self, picture: Any) -> Any:
        zoom = self.side / max(picture.shape)
        small = cv2.resize(picture, None, fx=zoom, fy=zoom)
        canvas = numpy.full((1, 3, self.side, self.side), 114, numpy.float32)
        canvas[0, :, : small.shape[0], : small.shape[1]] = small.transpose(2, 0, 1)
        rows = self.session.run(None, {self.input.name: canvas})[0][0]
        scores = rows[:, 4] * rows[:, 5]
        kept = scores > 0.1
        rows, cells, scores = rows[kept], self.cells[kept], scores[kept]
        centres, sizes = (rows[:, :2] + cells[:, :2]) * cells[:, 2:], numpy.exp(rows[:, 2:4]) * cells[:, 2:]
        boxes = numpy.hstack([centres - sizes / 2, centres + sizes / 2]) / zoom
        return supervision.Detections(boxes, confidence=scores, class_id=numpy.zeros(len(boxes), int)).with_nms(0.45)


def track(video: str, model: str, every: int) -> dict[str, Any]:
    """Detects on one frame in `every`, and holds the boxes between. Python's start and its imports are not counted."""
    start = time.process_time()
    cv2.setNumThreads(0)
    people, capture = People(model), cv2.VideoCapture(video, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    tracker = ByteTrackTracker(frame_rate=capture.get(cv2.CAP_PROP_FPS) / every)
    rows, detections, number = [], [], 0
    while capture.grab():
        if number % every == 0:
            found = people.detect(capture.retrieve()[1])
            for left, top, right, bottom in found.xyxy[found.confidence > 0.3]:
                detections.append(f"{number + 1},-1,{left},{top},{right - left},{bottom - top}")
            tracks = tracker.update(found)
        number += 1
        for (left, top, right, bottom), identity in zip(tracks.xyxy, tracks.tracker_id, strict=True):
            if identity >= 0:
                rows.append(f"{number},{identity},{left},{top},{right - left},{bottom - top}")
    return {"tracks": "\n".join(rows), "detections": "\n".join(detections), "cpu_seconds": time.process_time() - start}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*json.loads(sys.argv[2]))))
