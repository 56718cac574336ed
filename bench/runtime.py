"""The rows on the runtime: the kernel cache, a steady loop, and a program of small arrays."""

import contextlib
import os
import statistics
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from inputs import Inputs, describe, parse_inputs
from reference import Reference
from report import Line, Outcome
from session import PLACES, Session
from worker import Failure, Job, Worker

# Where PoCL, NVIDIA, Intel and the others keep kernels.
DRIVER_CACHES = "POCL_CACHE_DIR", "CUDA_CACHE_PATH", "NEO_CACHE_DIR", "XDG_CACHE_HOME"

SMALL_INPUTS = parse_inputs("a,b=32x32")
SMALL_WORK = "a + b", "sin(a) * b", "sum((a - b)**2)", "a @ b"


def make_jobs(worker: Worker, place: str, texts: tuple[str, ...], inputs: Inputs) -> list[Job]:
    worker.load(inputs)
    return [Job(worker, text, "expr", text, list(inputs), PLACES[place]) for text in texts]


def check_results(jobs: list[Job], inputs: Inputs) -> None:
    for job in jobs:
        job.count()
        Reference(job.text, inputs, on_gpu=False).check(job.result())


def must_be_zero(work: str, count: int) -> Line:
    return Line(work, figure=count, target=0, unit="count")


@dataclass(frozen=True)
class SecondProcess:
    """The first call of each kernel: with no cache, with gpuarr's, and with the driver's too."""

    name: str
    place: str
    target: Optional[float]  # how many times sooner with gpuarr's cache alone
    repeats: int

    def first_calls(self, program: str, ours: Path, drivers: Path) -> tuple[list[float], int]:
        """In a new process with these caches: each first call's seconds, and the compiles."""
        drivers.mkdir(exist_ok=True)
        environment = {**os.environ, **dict.fromkeys(DRIVER_CACHES, str(drivers)),
                       "GPUARR_CACHE_DIR": str(ours)}
        with contextlib.closing(Worker(program, environment)) as worker:
            jobs = make_jobs(worker, self.place, SMALL_WORK, SMALL_INPUTS)
            seconds = [job.sample(1, 1, 1)[0] for job in jobs]
            check_results(jobs, SMALL_INPUTS)
            return seconds, worker.counters()["kernels_compiled"]

    def run(self, session: Session, outcome: Outcome) -> None:
        repeats = []
        compiled_again = 0
        for _ in range(self.repeats):
            with tempfile.TemporaryDirectory(prefix="gpuarr-bench-") as folder:
                seconds, compiled = zip(*(
                    self.first_calls(session.program, Path(folder, "gpuarr"), Path(folder, drivers))
                    for drivers in ("first", "second", "second")))
            if compiled[0] < len(SMALL_WORK):
                raise Failure(f"the cold process compiled only {compiled[0]} kernels")
            compiled_again += sum(compiled[1:])
            repeats.append(seconds)

        outcome.lines.append(must_be_zero("kernels compiled with a warm cache", compiled_again))
        for process, caches in (1, "our cache"), (2, "both caches"):
            for i, text in enumerate(SMALL_WORK):
                cold = statistics.median(seconds[0][i] for seconds in repeats)
                warm = statistics.median(seconds[process][i] for seconds in repeats)
                # The first call also starts the driver, which no cache of ours can hasten.
                work = f"{caches}: {text if i else 'start the device, ' + text}"
                target = self.target if i and process == 1 else None
                outcome.lines.append(Line(work, warm, "cold", cold, cold / warm, target))


@dataclass(frozen=True)
class SteadyLoop:
    """After its first turns, a loop compiles, allocates and transfers nothing."""

    name: str
    place: str
    text: str
    inputs: str
    turns: int = 100

    def run(self, session: Session, outcome: Outcome) -> None:
        inputs = parse_inputs(self.inputs)
        (job,) = make_jobs(session.worker, self.place, (self.text,), inputs)
        job.count(2)
        added = job.count(self.turns)
        check_results([job], inputs)
        outcome.lines = [
            must_be_zero("kernels compiled or loaded",
                         added["kernels_compiled"] + added["cache_hits"]),
            must_be_zero("buffers created", added["pool_misses"]),
            must_be_zero("bytes transferred", added["bytes_uploaded"] + added["bytes_downloaded"]),
        ]
        outcome.notes.append(f"in {self.turns} turns of {self.text}  {describe(inputs)}")


def libraries(worker: Worker) -> set[str]:
    """The shared libraries that are in a worker's memory."""
    maps = Path(f"/proc/{worker.process.pid}/maps").read_text(errors="replace")
    return {line.split(maxsplit=5)[-1] for line in maps.splitlines() if ".so" in line}


@dataclass(frozen=True)
class SmallArrays:
    """A program with only small arrays starts no driver, by gpuarr's count and by the system's."""

    name: str
    place: str = "auto"

    def run(self, session: Session, outcome: Outcome) -> None:
        if len(session.devices) == 1:
            outcome.skipped = "no OpenCL device"
            return
        with contextlib.closing(Worker(session.program)) as worker:
            check_results(make_jobs(worker, self.place, SMALL_WORK, SMALL_INPUTS), SMALL_INPUTS)
            started = worker.counters()["devices_started"]
            # Listing the devices loads the drivers, so it loads nothing if they were there before.
            before = libraries(worker)
            worker.devices()
            loaded_before = libraries(worker) == before
        outcome.lines = [must_be_zero("devices started for small arrays", started),
                         must_be_zero("times that drivers were loaded", int(loaded_before))]
