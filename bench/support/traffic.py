"""Open-loop load: when jobs are due, and what became of them."""

import math
import random
import statistics
from dataclasses import dataclass, field

BURST = 500
STEADY = {"67%": 2 / 3, "133%": 4 / 3, "300%": 3.0}
PATTERNS = "67%", "Burst", "133%", "300%"


def poisson(rate: float, seconds: float, seed: int = 1) -> list[float]:
    chance = random.Random(seed)
    return sorted(chance.uniform(0, seconds) for _ in range(round(rate * seconds)))


def arrivals(pattern: str, capacity: float, seconds: float) -> list[float]:
    return poisson(BURST, 1) if pattern == "Burst" else poisson(STEADY[pattern] * capacity, seconds)


def percentile(values: list[float], rank: float) -> float:
    return sorted(values)[math.ceil(len(values) * rank / 100) - 1] if values else math.nan


@dataclass
class Fate:
    due: float
    accepted: bool
    latency: float | None  # From when it was due. None if it gave no result.


@dataclass
class Trial:
    """Times are seconds from the start, and memory is in MiB."""

    capacity: float
    deadline: float
    fates: list[Fate] = field(default_factory=list)
    memory: dict[float, float] = field(default_factory=dict)

    @property
    def seconds(self) -> float:
        return self.fates[-1].due

    def on_time(self) -> list[float]:
        """When each such job ended."""
        return [f.due + f.latency for f in self.fates if f.latency is not None and f.latency <= self.deadline]

    def mean_memory(self, start: float, end: float) -> float:
        """Between two fractions of the time in which jobs came."""
        return statistics.mean(used for at, used in self.memory.items() if start <= at / self.seconds <= end)

    def figures(self) -> tuple[object, ...]:
        accepted, on_time = sum(fate.accepted for fate in self.fates), self.on_time()
        # What ends after the last arrival is left out, or emptying the queue would count as capacity.
        rate = sum(end <= self.seconds for end in on_time) / self.seconds
        return (
            len(self.fates),
            len(self.fates) - accepted,
            f"{rate / self.capacity:.0%}",
            f"{len(on_time) / accepted:.1%}",
            f"{self.mean_memory(0.25, 0.5):.0f}, {self.mean_memory(0.75, 1):.0f}",
        )


FIGURES = "Offered", "Refused", "On time, of capacity", "On time, of accepted", "MiB, second and last quarter"
