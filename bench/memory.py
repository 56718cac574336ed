"""The rows on memory: transfers, work on the caller's own memory, and what an expression holds."""

import contextlib
from dataclasses import dataclass

import numpy as np

import peers
from compare import enter
from inputs import Array, Input, generate, parse_input
from reference import Reference
from report import Line, Outcome
from runtime import must_be_zero
from session import PLACES, Session
from timing import race
from worker import Failure, Job, Settings, Worker

MOST_ROUNDS = 5  # for calls that take a good part of a second


def copying(place: str) -> Settings:
    """Makes a device that shares the host's memory hold copies, as a GPU does."""
    return {**PLACES[place], "zero_copy": "off"}


@dataclass(frozen=True)
class Transfer:
    """An upload or a download of ordinary memory, against one plain OpenCL call."""

    name: str
    place: str
    direction: str
    input: str
    target: float

    def run(self, session: Session, outcome: Outcome) -> None:
        spec, worker = parse_input(self.input), session.worker
        worker.load({"a": spec})
        ours = Job(worker, "gpuarr", self.direction, "a", ["a"], copying(self.place))
        plain = Job(worker, "opencl", f"opencl-{self.direction}", "a", ["a"], copying(self.place))
        outcome.timings = race([ours, plain], min(session.rounds, MOST_ROUNDS))

        moved = ours.added()[f"bytes_{self.direction}ed"]
        if moved != spec.nbytes:
            raise Failure(f"a call moved {moved} bytes, not {spec.nbytes}")
        if not np.array_equal(ours.result(), generate("a", spec)):
            raise Failure("wrong result: the elements changed on the way")
        rate = spec.nbytes / outcome.timings[ours.name].median
        work = f"{self.direction}  {spec}  {rate / 1e9:.1f} GB/s"
        outcome.lines = [outcome.against(plain.name, work, self.target)]


def numpy_sine(a: Array) -> peers.Peer:
    names = {"sin": peers.load("numpy").sin, "a": a, "out": np.ones_like(a)}
    return peers.Peer("numpy", "sin(a)", "sin(a, out=out)", names)


def cupy_sine(a: Array) -> peers.Peer:
    """Its memory on the GPU is allocated beforehand too. `get` waits."""
    cupy = peers.load("cupy")
    names = {"sin": cupy.sin, "a": a, "out": np.ones_like(a), "gpu": cupy.empty(a.shape, a.dtype)}
    return peers.Peer("cupy", "sin(a)", "(gpu.set(a), sin(gpu, out=gpu).get(out=out))[1]", names)


@dataclass(frozen=True)
class RoundTrip:
    """A sine from memory that the caller lends, into memory of the caller's that is in use."""

    name: str
    place: str
    input: str
    auto_target: float  # against the faster peer
    device_target: float  # against CuPy

    def run(self, session: Session, outcome: Outcome) -> None:
        spec = parse_input(self.input)
        session.worker.load({"a": spec})
        ours = [Job(session.worker, policy, "into", "sin(a)", ["a"],
                    {**PLACES[self.place], "policy": policy}) for policy in ("device", "auto")]
        a = generate("a", spec)
        others = [numpy_sine(a), *enter("cupy", lambda: cupy_sine(a), outcome)]
        outcome.timings = race([*ours, *others], min(session.rounds, MOST_ROUNDS))

        # A sine is at most 1, so its absolute error serves, and float64 is not needed.
        expected = others[0].result()
        for contender in *ours, *others[1:]:
            difference = contender.result() - expected
            worst = float(np.abs(difference, out=difference).max())
            if not worst <= 1e-6:
                raise Failure(f"wrong result: {contender.name} is {worst:.1e} from NumPy")

        faster = min((other.name for other in others), key=lambda n: outcome.timings[n].median)
        for job, peer, target in zip(ours, ("cupy", faster),
                                     (self.device_target, self.auto_target)):
            side = "device" if job.count()["device_launches"] else "host"
            work = f"sin(a)  {spec}  {job.name}, on {side}"
            outcome.lines.append(outcome.against(peer, work, target, ours=job.name))


@dataclass(frozen=True)
class Footprint:
    """What a fused expression of a, b and c holds at its peak, at one size and at ten times it."""

    name: str
    place: str
    text: str
    reduces: bool
    size: int = 2**20

    def measure(self, worker: Worker, size: int) -> tuple[int, int, int]:
        """The peak, its bytes beyond the inputs and the result, and the buffers of a call."""
        inputs = dict.fromkeys("abc", Input((size,)))
        worker.load(inputs)
        job = Job(worker, "gpuarr", "expr", self.text, list(inputs), copying(self.place))
        job.count()
        held, peak = map(int, worker.ask("memory"))  # between calls, only the inputs are held
        added, result = job.count(), job.result()
        Reference(self.text, inputs, on_gpu=False).check(result)
        if held < sum(spec.nbytes for spec in inputs.values()):
            raise Failure(f"the {held} bytes that are counted cannot include the inputs")
        pool = "host_pool" if self.place == "host" else "pool"
        return peak, peak - held - result.nbytes, added[f"{pool}_hits"] + added[f"{pool}_misses"]

    def run(self, session: Session, outcome: Outcome) -> None:
        with contextlib.closing(Worker(session.program)) as worker:  # a peak never goes down
            peak, extra, buffers = self.measure(worker, self.size)
            larger_peak, _, _ = self.measure(worker, 10 * self.size)
        # Scratch may take a hundredth of an input, which no intermediate array would fit in.
        scratch = Input((self.size,)).nbytes // 100
        outcome.lines = [
            Line("bytes of scratch", figure=extra, target=scratch, unit="count") if self.reduces
            else must_be_zero("bytes beyond the inputs and the result", extra),
            Line("buffers for a call", figure=buffers, target=1 + self.reduces, unit="count"),
            Line("peak for ten times the data", figure=larger_peak / peak, target=11,
                 unit="factor"),
        ]
        outcome.notes.append(f"for {self.text}  {Input((self.size,))}")
