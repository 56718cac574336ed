"""The row on the dispatcher: policy auto, once calibrated, against the better forced policy."""

import json
import os
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterator

from report import Line, Outcome, format_seconds
from runtime import must_be_zero
from session import Session
from worker import Failure

# How far `auto` may be behind.
RATIO = 1.1
RATIO_AT_CROSSOVER = 1.25
SLACK_SECONDS = 1e-6

SIDES = "host", "device"


@dataclass(frozen=True)
class Case:
    work: str
    seconds: float  # under `auto`
    ran_on: str
    best: str  # the better forced policy
    best_seconds: float
    allowed: float  # the ratio

    @property
    def ratio(self) -> float:
        return self.seconds / self.best_seconds

    @property
    def is_within_slack(self) -> bool:
        return self.seconds <= self.best_seconds + SLACK_SECONDS

    @property
    def misses(self) -> bool:
        return self.ratio > self.allowed and not self.is_within_slack

    def __str__(self) -> str:
        return (f"{self.work}: {self.ratio:.2f}x, {format_seconds(self.seconds)} on the "
                f"{self.ran_on} against {format_seconds(self.best_seconds)} for policy {self.best}")


def cases_of(curve: dict[str, Any]) -> Iterator[Case]:
    """A point is next to a crossover if the other policy is the better one at a neighbour."""
    points = [point for point in curve["points"] if any(point[side] for side in SIDES)]
    winners = [min((point[side]["seconds"], side) for side in SIDES if point[side])
               for point in points]
    for i, (point, (seconds, best)) in enumerate(zip(points, winners)):
        crosses = any(side != best for _, side in winners[max(i - 1, 0):i + 2])
        yield Case(f"{curve['class']} {point['size']} from {curve['data_on']}",
                   point["auto"]["seconds"], point["auto"]["ran_on"], best, seconds,
                   RATIO_AT_CROSSOVER if crosses else RATIO)


def judge(cases: list[Case], outcome: Outcome) -> None:
    """The worst case is the furthest past its own target, of those that the slack does not save."""
    worst = max(cases, key=lambda case: (not case.is_within_slack, case.ratio / case.allowed))
    misses = [case for case in cases if case.misses]
    outcome.lines = [
        Line(f"worst: {worst.work}", worst.seconds, worst.best, worst.best_seconds, worst.ratio,
             None if worst.is_within_slack else worst.allowed, "factor"),
        Line(f"mean of {len(cases)} cases", figure=statistics.mean(case.ratio for case in cases),
             unit="factor"),
        must_be_zero("cases that miss", len(misses)),
        Line("those where auto chose the slower side", unit="count",
             figure=sum(case.ran_on != case.best for case in misses)),
    ]
    outcome.notes += map(str, misses)


@dataclass(frozen=True)
class Choices:
    """Runs `gpuarr calibrate` and `gpuarr bench`, with a cache folder of their own."""

    name: str
    place: str

    def gpuarr(self, session: Session, cache: str, *arguments: str) -> str:
        environment = {**os.environ, "GPUARR_CACHE_DIR": cache, "GPUARR_DEVICE": self.place}
        done = subprocess.run([session.command, *arguments], env=environment, capture_output=True,
                              text=True, errors="replace")
        if done.returncode:
            said = [line for line in done.stderr.splitlines() if line.startswith("gpuarr: ")]
            raise Failure(said[-1] if said else f"gpuarr {arguments[0]}: status {done.returncode}")
        return done.stdout

    def run(self, session: Session, outcome: Outcome) -> None:
        with tempfile.TemporaryDirectory(prefix="gpuarr-bench-") as cache:
            stem = Path(session.keep or cache, self.name)
            Path(f"{stem}.txt").write_text(self.gpuarr(session, cache, "calibrate"))
            sweeps = self.gpuarr(session, cache, "bench", "--json", f"--svg={stem}.svg")
            Path(f"{stem}.json").write_text(sweeps)
        judge([case for curve in json.loads(sweeps)["curves"] for case in cases_of(curve)], outcome)
