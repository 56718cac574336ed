"""Drives gpuarr-bench, which keeps the clock in C. program/main.c lists its requests."""

import contextlib
import fcntl
import os
import signal
import subprocess
from dataclasses import dataclass
from typing import Mapping

import numpy as np

from inputs import Array, Inputs, generate

Settings = Mapping[str, str]


class Failure(Exception):
    """A measurement went wrong, for the reason given."""


@dataclass(frozen=True)
class Device:
    type: str
    name: str
    compute_units: int
    platform: str
    driver: str


class Worker:
    """A gpuarr-bench process. It is of no further use after a Failure."""

    def __init__(self, program: str, environment: Mapping[str, str] = os.environ) -> None:
        self.environment = environment
        self.process = subprocess.Popen([program], env=environment, stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE)
        assert self.process.stdin and self.process.stdout
        self.requests, self.replies = self.process.stdin, self.process.stdout
        for pipe in self.requests, self.replies:
            with contextlib.suppress(OSError):  # a small pipe is only slower
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 2**20)
        self.inputs: Inputs = {}
        self.settings: Settings = {}

    def close(self) -> None:
        with contextlib.suppress(BrokenPipeError):
            self.requests.close()
        self.replies.close()
        try:
            self.process.wait(timeout=10)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()

    def ask(self, *words: object, data: Array = b"") -> list[str]:
        """Sends a request, and returns the words of its reply."""
        line = "\t".join(" ".join(str(word).split()) for word in words)
        with contextlib.suppress(BrokenPipeError):  # its last reply, or its status, says why
            self.requests.write(line.encode() + b"\n")
            self.requests.write(data)
            self.requests.flush()
        *reply, status = self.replies.readline().decode(errors="replace").split("\t")
        if status != "ok\n":
            raise Failure(reply[-1]) if status == "error\n" else self.death()
        return reply

    def death(self) -> Failure:
        status = self.process.wait()
        if status == -signal.SIGALRM:
            return Failure("gpuarr-bench gave up on a request that took minutes")
        if status < 0:
            return Failure(f"gpuarr-bench was killed by {signal.Signals(-status).name}")
        return Failure(f"gpuarr-bench exited with status {status}")

    def devices(self) -> list[Device]:
        """The host, and then the OpenCL devices. This loads the drivers."""
        words = iter(self.ask("devices"))
        return [Device(kind, name, int(units), platform, driver)
                for kind, name, units, platform, driver in zip(*[words] * 5)]

    def counters(self) -> dict[str, int]:
        words = self.ask("counters")
        return dict(zip(words[::2], map(int, words[1::2])))

    def configure(self, settings: Settings) -> None:
        """Puts these settings in force, and the environment's for all others."""
        for name in {*self.settings, *settings}:
            if self.settings.get(name) != settings.get(name):
                default = self.environment.get(f"GPUARR_{name.upper()}", "")
                self.ask("set", name, settings.get(name, default))
        self.settings = settings

    def load(self, inputs: Inputs) -> None:
        """Ends all jobs, and sends the inputs that the process does not have yet."""
        self.ask("clear")
        for name, spec in inputs.items():
            if self.inputs.get(name) != spec:
                self.ask("input", name, spec.dtype, *spec.shape, data=generate(name, spec).data)
                self.inputs[name] = spec


class Job:
    """A contender that runs in a worker, on inputs that have been loaded there."""

    def __init__(self, worker: Worker, name: str, kind: str, text: str, inputs: list[str],
                 settings: Settings) -> None:
        self.worker = worker
        self.name = name
        self.text = text
        self.settings = settings
        worker.configure(settings)
        (self.number,) = worker.ask("job", kind, text, *inputs)

    def ask(self, request: str, *arguments: int) -> list[str]:
        self.worker.configure(self.settings)
        return self.worker.ask(request, self.number, *arguments)

    def sample(self, samples: int, waits: int, calls: int) -> list[float]:
        return [int(word) * 1e-9 for word in self.ask("time", samples, waits, calls)]

    def result(self) -> Array:
        dtype, *shape = self.ask("result")
        array = np.empty([int(extent) for extent in shape], dtype)
        room = array.reshape(-1).view(np.uint8).data
        if self.worker.replies.readinto(room) != array.nbytes:  # type: ignore[attr-defined]
            raise self.worker.death()
        return array

    def added(self, calls: int = 1) -> dict[str, int]:
        """How much that many calls add to each counter."""
        before = self.worker.counters()
        self.sample(1, calls, 1)
        return {name: value - before[name] for name, value in self.worker.counters().items()}

    def count(self, calls: int = 1) -> dict[str, int]:
        """The same, but this fails if they launched nothing, or ran in the wrong place."""
        added = self.added(calls)
        on_device, on_host = added["device_launches"], added["host_launches"]
        misplaced = {"device": on_host, "host": on_device}.get(self.settings["policy"], 0)
        if on_device + on_host < calls:
            raise Failure("gpuarr launches nothing for this, so there is no work to time")
        if misplaced:
            raise Failure(f"policy {self.settings['policy']} gave {on_device} launches on a "
                          f"device and {on_host} on the host")
        return added

    def launches(self) -> int:
        """Those of one call, which is checked likewise."""
        added = self.count()
        return added["device_launches"] + added["host_launches"]
