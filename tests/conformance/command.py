"""Runs `gpuarr eval`."""

import io
import os
import re
import subprocess
import threading
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import arrays
from cases import Case

COUNTER = re.compile(r"^(\w+) (\d+)$", re.MULTILINE)


@dataclass
class Reply:
    status: int
    output: bytes
    message: str
    counters: dict[str, int]

    def array(self) -> np.ndarray:
        return np.load(io.BytesIO(self.output))


class Command:
    def __init__(self, program: Path, folder: Path, seed: int):
        """The input files go in `folder`."""
        self.program, self.folder, self.seed = program, folder, seed
        folder.mkdir(parents=True, exist_ok=True)
        self.environment = dict(os.environ)
        self.written: set[str] = set()
        self.writing = threading.Lock()
        # In a build tree the command is Libtool's shell script, which takes longer than most cases.
        if (binary := program.parent / ".libs" / program.name).exists():
            self.program = binary
            paths = [str(program.parent.parent / ".libs"), os.environ.get("LD_LIBRARY_PATH")]
            self.environment["LD_LIBRARY_PATH"] = ":".join(filter(None, paths))

    def file(self, name: str, array: np.ndarray) -> Path:
        path = self.folder / f"{name}.npy"
        with self.writing:
            if name not in self.written:
                np.save(path, array)
                self.written.add(name)
        return path

    def run(self, case: Case, policy: str, seconds: float) -> Reply:
        """Raises subprocess.TimeoutExpired if it takes longer."""
        words = [str(self.program), "eval", "--stats", "--policy", policy]
        if case.rule.kind != "printed":
            words += ["-o", "-"]
        words += ["--", case.expression]
        words += [f"{name}={self.file(name, array)}"
                  for name, array in arrays.inputs_of(case.expression, self.seed).items()]
        done = subprocess.run(words, env=self.environment, stdin=subprocess.DEVNULL,
                              capture_output=True, timeout=seconds)
        errors = done.stderr.decode(errors="replace")
        lines = COUNTER.sub("", errors).strip().splitlines()
        # A driver may have written lines of its own.
        message = next((line for line in lines if line.startswith("gpuarr: ")), " ".join(lines))
        counters = {name: int(count) for name, count in COUNTER.findall(errors)}
        return Reply(done.returncode, done.stdout, message, counters)
