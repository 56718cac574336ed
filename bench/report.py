"""What a row found, and the table that shows it."""

from dataclasses import asdict, dataclass, field
from typing import Any, Optional

from timing import Timing
from worker import Device


@dataclass(frozen=True)
class Line:
    """A figure and its target. A ratio has to reach its target; the others must not pass theirs."""

    work: str
    seconds: Optional[float] = None
    peer: str = ""
    peer_seconds: Optional[float] = None
    figure: Optional[float] = None
    target: Optional[float] = None
    unit: str = "ratio"  # or "factor", "extra seconds" or "count"

    @property
    def met(self) -> Optional[bool]:
        if self.figure is None or self.target is None:
            return None
        return self.figure >= self.target if self.unit == "ratio" else self.figure <= self.target


@dataclass
class Outcome:
    row: str
    place: str
    lines: list[Line] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    skipped: str = ""
    failure: str = ""
    timings: dict[str, Timing] = field(default_factory=dict)
    errors: dict[str, float] = field(default_factory=dict)  # relative, by contender
    launches: Optional[int] = None  # of one call to gpuarr
    moved: Optional[int] = None  # the bytes of its inputs and its result

    def against(self, peer: str, work: str, target: Optional[float], ours: str = "gpuarr") -> Line:
        """The ratio of a peer's time to ours. It has none if that peer took no part."""
        seconds = self.timings[ours].median
        if peer not in self.timings:
            return Line(work, seconds, peer, target=target)
        theirs = self.timings[peer].median
        return Line(work, seconds, peer, theirs, theirs / seconds, target)

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"lines": [asdict(line) | {"met": line.met} for line in self.lines]}


def format_seconds(seconds: Optional[float]) -> str:
    if seconds is None:
        return ""
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-4 else (1e6, "us")
    value = seconds * scale
    return f"{value:.{3 if value < 1 else 2 if value < 10 else 1}f} {unit}"


def format_figure(figure: Optional[float], unit: str) -> str:
    if figure is None:
        return ""
    if unit in ("ratio", "factor"):
        return f"{figure:.2f}x" if figure < 100 else f"{figure:.0f}x"
    return f"{figure * 1e6:+.2f}us" if unit == "extra seconds" else f"{figure:.0f}"


def print_columns(*columns: str) -> None:
    print("{:<13} {:<4} {:<38} {:>9}  {:<13} {:>9} {:>8} {:>8}  {}".format(*columns).rstrip())


def print_devices(devices: list[Device]) -> None:
    for device in devices:
        driver = "" if device.type == "host" else f", {device.platform} {device.driver}"
        print(f"{device.type + ':':<5} {device.name}, {device.compute_units} compute units{driver}")


def print_heading() -> None:
    print()
    print_columns("row", "on", "work", "gpuarr", "peer", "time", "ratio", "target", "")


def print_outcome(outcome: Outcome) -> None:
    """Prints a row's lines, leaving out what is the same as on the line before."""
    row, place, work = outcome.row, outcome.place, ""
    for line in outcome.lines:
        ours = ("", "") if line.work == work else (line.work, format_seconds(line.seconds))
        print_columns(row, place, *ours, line.peer, format_seconds(line.peer_seconds),
                      format_figure(line.figure, line.unit), format_figure(line.target, line.unit),
                      {True: "met", False: "MISSED", None: ""}[line.met])
        row, place, work = "", "", line.work
    for note in ([f"FAILED: {outcome.failure}"] if outcome.failure else []) + outcome.notes:
        print(f"{row:<13} {place:<4} {note}")
        row, place = "", ""


def print_summary(outcomes: list[Outcome]) -> None:
    print()
    for reason in dict.fromkeys(outcome.skipped for outcome in outcomes if outcome.skipped):
        groups = [outcome.row.split(".")[0] for outcome in outcomes if outcome.skipped == reason]
        print(f"{reason}, so rows skipped: {len(groups)}, in {' '.join(dict.fromkeys(groups))}")
    verdicts = [line.met for outcome in outcomes for line in outcome.lines
                if line.target is not None]
    failures = sum(bool(outcome.failure) for outcome in outcomes)
    print(f"targets met: {verdicts.count(True)}, missed: {verdicts.count(False)}, "
          f"without a peer: {verdicts.count(None)}; rows failed: {failures}")
