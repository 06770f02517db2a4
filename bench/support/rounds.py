"""Compares by turns, so that a change in the machine's speed falls on all alike."""

import statistics
from collections.abc import Callable, Iterable, Mapping, Sequence

ROUNDS = 3


def alternate[Work, T](contenders: Mapping[str, Callable[[Work], T]], rounds: Iterable[Work]) -> dict[str, list[T]]:
    results: dict[str, list[T]] = {name: [] for name in contenders}
    for work in rounds:
        for name, run in contenders.items():
            results[name].append(run(work))
    return results


def median_ratio(these: Sequence[float], those: Sequence[float]) -> float:
    return statistics.median(this / that for this, that in zip(these, those, strict=True))
