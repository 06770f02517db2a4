"""Splits a tracker's errors by their cause."""

from collections import Counter, defaultdict

from bench.support.scenes import Row

CAUSES = ["Not detected", "Not confirmed", "Drifted"]
MATCH, NEAR = 0.5, 0.15


def iou(a: Row, b: Row) -> float:
    width = min(a.left + a.width, b.left + b.width) - max(a.left, b.left)
    height = min(a.top + a.height, b.top + b.height) - max(a.top, b.top)
    shared = max(width, 0) * max(height, 0)
    return shared / (a.width * a.height + b.width * b.height - shared)


def by_frame(rows: list[Row]) -> defaultdict[int, list[Row]]:
    frames = defaultdict(list)
    for row in rows:
        frames[row.frame].append(row)
    return frames


def missed_by_cause(truth: list[Row], tracks: list[Row], detections: list[Row]) -> Counter[str]:
    """A missed box has drifted if a spare track is near it. Otherwise it is not confirmed if the model found it in the
    whole frame, and not detected if it did not. Pairing is greedy, so the sum may differ a little from the scorer's."""
    causes: Counter[str] = Counter()
    given, detected = by_frame(tracks), by_frame(detections)
    for frame, missed in by_frame(truth).items():
        spare = given[frame]
        for true, box in sorted(((t, b) for t in missed for b in spare), key=lambda pair: -iou(*pair)):
            if iou(true, box) >= MATCH and true in missed and box in spare:
                missed.remove(true)
                spare.remove(box)
        for true in missed:
            if any(iou(true, box) > NEAR for box in spare):
                causes["Drifted"] += 1
            else:
                found = any(iou(true, box) >= MATCH for box in detected[frame])
                causes["Not confirmed" if found else "Not detected"] += 1
    return causes
