"""Times several ways of doing one piece of work, in turns, so that a busy machine slows all."""

import statistics
from dataclasses import dataclass
from typing import Protocol, Sequence

from inputs import Array

SAMPLE_SECONDS = 1e-4  # quicker calls are timed in runs, so that reading the clock costs nothing
TURN_SECONDS = 0.01
MAX_TURN_SAMPLES = 30


class Contender(Protocol):
    name: str
    text: str  # the expression that it computes

    def sample(self, samples: int, waits: int, calls: int) -> list[float]:
        """The seconds of each sample, in which it makes `calls` calls and waits, `waits` times."""

    def result(self) -> Array:
        """Does the work once more."""


@dataclass(frozen=True)
class Timing:
    """The seconds that a call takes."""

    median: float
    lower_quartile: float
    upper_quartile: float
    samples: int

    @staticmethod
    def of(seconds: Sequence[float]) -> "Timing":
        ordered = sorted(seconds)
        quarter = len(ordered) // 4
        return Timing(statistics.median(ordered), ordered[quarter], ordered[-1 - quarter],
                      len(ordered))


class Lane:
    """One contender's share of a race. Making it warms the contender up."""

    def __init__(self, contender: Contender, calls: int) -> None:
        self.contender = contender
        self.calls = calls
        contender.sample(1, 1, 1)
        (estimate,) = contender.sample(1, 1, calls)
        self.waits = max(1, int(SAMPLE_SECONDS / estimate))
        self.samples = min(max(1, int(TURN_SECONDS / (estimate * self.waits))), MAX_TURN_SAMPLES)
        self.seconds: list[float] = []

    def take_turn(self) -> None:
        # A short first sample pays for cold caches, and for switching the GPU between processes.
        dropped = 1 if self.samples > 1 else 0
        taken = self.contender.sample(dropped + self.samples, self.waits, self.calls)[dropped:]
        self.seconds += [seconds / (self.waits * self.calls) for seconds in taken]


def race(contenders: Sequence[Contender], rounds: int, calls: int = 1) -> dict[str, Timing]:
    """Times each contender, by name. Each waits for its work after every `calls` calls."""
    lanes = [Lane(contender, calls) for contender in contenders]
    for turn in range(rounds):
        first = turn % len(lanes)
        for lane in lanes[first:] + lanes[:first]:
            lane.take_turn()
    return {lane.contender.name: Timing.of(lane.seconds) for lane in lanes}
