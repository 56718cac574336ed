"""Finds the sizes from which a device beats the host, for each class of operation."""

import math
from dataclasses import dataclass, field
from typing import Optional

from inputs import Input
from reference import Reference
from report import format_seconds
from session import PLACES, Session
from timing import race
from worker import Job

# Each class's expression, its inputs, and whether they are square matrices.
CLASSES = {
    "elementwise": ("a + b", "ab", False),
    "transcendental": ("sin(a)", "a", False),
    "reduce": ("sum(a)", "a", False),
    "dot": ("dot(a, b)", "ab", False),
    "matmul": ("a @ b", "ab", True),
    "transpose": ("reshape(a.T, -1)", "a", True),
}

SMALLEST = 100
LONGEST_SECONDS = 0.25  # a class stops growing once a call takes longer


@dataclass(frozen=True)
class Point:
    """The seconds on the host, and on the device with inputs that are there or have to go there."""

    size: int
    host: float
    resident: float
    upload: float


@dataclass
class Curve:
    name: str
    points: list[Point] = field(default_factory=list)
    failure: str = ""

    def crossover(self, column: str) -> Optional[int]:
        """The size from which the device wins at every size measured; None if it ends up losing.

        Between two sizes, the logarithm of the ratio is taken to be linear in that of the size.
        """
        winning: Optional[tuple[int, float]] = None
        for point in reversed(self.points):
            lead = math.log(point.host / getattr(point, column))
            if lead > 0:
                winning = point.size, lead
            elif winning:
                fraction = -lead / (winning[1] - lead)
                return round(point.size * math.pow(winning[0] / point.size, fraction))
            else:
                return None
        return winning[0] if winning else None


def measure(session: Session, place: str, name: str, size: int) -> Point:
    text, names, square = CLASSES[name]
    shape = (round(math.sqrt(size)),) * 2 if square else (size,)
    inputs = dict.fromkeys(names, Input(shape))
    session.worker.load(inputs)
    jobs = [Job(session.worker, column, kind, text, list(inputs), PLACES[where])
            for column, kind, where in (("host", "expr", "host"), ("resident", "expr", place),
                                        ("upload", "upload", place))]

    timings = race(jobs, session.rounds)
    reference = Reference(text, inputs, on_gpu=place == "gpu")
    for job in jobs:
        reference.check(job.result())
        job.count()
    return Point(math.prod(shape), **{column: timing.median for column, timing in timings.items()})


def trace(session: Session, place: str, curve: Curve, largest: int, steps: int) -> None:
    """Adds points to a curve, `steps` for each power of ten, and prints them."""
    for step in range(int(math.log10(largest / SMALLEST) * steps + 1e-9) + 1):
        point = measure(session, place, curve.name, round(SMALLEST * 10 ** (step / steps)))
        print_columns("" if curve.points else curve.name, str(point.size),
                      *map(format_seconds, (point.host, point.resident, point.upload)))
        curve.points.append(point)
        if max(point.host, point.resident, point.upload) > LONGEST_SECONDS:
            break


def print_columns(name: str, *columns: str) -> None:
    print(f"{name:<15}" + "".join(f"{column:>11}" for column in columns))


def print_crossovers(curves: list[Curve]) -> None:
    print("\nThe device wins from these sizes:")
    print_columns("class", "resident", "upload", "tried to")
    for curve in curves:
        if curve.points:
            sizes = curve.crossover("resident"), curve.crossover("upload"), curve.points[-1].size
            print_columns(curve.name, *(f"{size:.1e}" if size else "never" for size in sizes))
