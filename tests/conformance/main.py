"""Compares expressions in `gpuarr eval` with the same expressions in NumPy 2."""

import argparse
import math
import os
import re
import subprocess
import sys
import tempfile
import time
import warnings
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import audit
import cases
import judge
from cases import Case
from command import Command, Reply
from names import decompose

# A case that takes longer has hung.
PATIENCE = 300


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("filter", nargs="?", default="",
        help="a regular expression to look for in 'file:line: expression'")
    add("--backend", choices=["host", "device", "both"], default="both")
    add("--seed", type=int, default=1, help="picks the inputs and the order of the cases")
    add("--count", type=int, help="run only this many cases")
    add("--device-count", type=int, metavar="COUNT", help="and on a device only this many")
    add("--time-limit", type=float, default=math.inf, metavar="SECONDS",
        help="skip the cases that have not finished by then")
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    add("--gpuarr", type=Path, default=audit.ROOT / "build/tools/gpuarr", metavar="PROGRAM")
    add("--keep", type=Path, metavar="FOLDER", help="leave the input files there")
    add("--list", action="store_true", help="print the cases instead of running them")
    return parser.parse_args()


def misplaced(command: Command, case: Case, backend: str, reply: Reply) -> str | None:
    """Whether the counters say that work ran anywhere but where it was sent."""
    if reply.status != 0:
        return None
    other = "device" if backend == "host" else "host"
    if reply.counters[f"{other}_launches"] or reply.counters["fallbacks"]:
        return f"ran on the {other}"
    # Views, empty arrays and plain numbers need no launch on either.
    if (backend == "device" and not reply.counters["device_launches"]
            and command.run(case, "host", PATIENCE).counters.get("host_launches")):
        return "launched nothing on the device"
    return None


def attempt(command: Command, case: Case, backend: str, deadline: float) -> tuple[str, str | None]:
    """Returns the outcome, and what went wrong."""
    left = deadline - time.monotonic()
    if left <= 0:
        return "skipped", None
    try:
        reply = command.run(case, backend, min(left, PATIENCE))
        if (backend == "device" and "runs only on the host" in reply.message
                and decompose.is_for_the_host(case.expression)):
            return "refused", None
        fault = judge.fault(case, command.seed, reply) or misplaced(command, case, backend, reply)
    except subprocess.TimeoutExpired:
        return ("skipped", None) if left < PATIENCE else ("failed", "did not finish")
    except Exception as error:
        return "failed", f"could not be judged: {error!r}"
    if fault:
        return "failed", fault
    if reply.status:
        return "refused", None
    return "launched" if reply.counters[f"{backend}_launches"] else "idle", None


def compare(command: Command, runs: list[tuple[Case, str]], jobs: int,
            deadline: float) -> Counter[str]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    with ThreadPoolExecutor(jobs) as pool:
        outcomes = pool.map(lambda run: attempt(command, run[0], run[1], deadline), runs)
        for (case, backend), (outcome, fault) in zip(runs, outcomes):
            counts[backend][outcome] += 1
            if fault:
                print(f"FAIL: {backend} {case.line}: {case.expression}\n    {fault}", flush=True)
    for backend, count in counts.items():
        print(f"{backend}: {count['launched']} computed there, {count['idle']} needed no launch, "
              f"{count['refused']} rightly refused, {count['failed']} failed")
    return sum(counts.values(), Counter())


def main() -> int:
    start = time.monotonic()
    options = parse_arguments()
    version = np.lib.NumpyVersion(np.__version__)
    if version < "2.3.0":
        sys.exit(f"this needs NumPy 2.3, not {np.__version__}; scripts/conformance gets it")
    warnings.simplefilter("ignore")

    every = cases.load(recent=version >= "2.5.0")
    matching = [case for case in every
                if re.search(options.filter, f"{case.line}: {case.expression}")]
    chosen = cases.shuffled(matching, options.seed)[:options.count]
    if options.list:
        print(*(f"{case.line}: {case.expression}" for case in chosen), sep="\n")
        return 0
    if not chosen:
        sys.exit("no case matches")
    if not options.gpuarr.exists():
        sys.exit(f"there is no {options.gpuarr}; build it, or name it with --gpuarr")
    print(f"{len(chosen)} of {len(every)} cases, seed {options.seed}, NumPy {np.__version__}")

    omissions = [] if options.filter else list(audit.omissions(every, options.seed))
    for omission in omissions:
        print(f"FAIL: {omission}")

    shares = {"host": len(chosen), "device": len(chosen[:options.device_count])}
    runs = [(case, backend) for i, case in enumerate(chosen) for backend, share in shares.items()
            if i < share and options.backend in (backend, "both")]
    with tempfile.TemporaryDirectory() as temporary:
        command = Command(options.gpuarr.resolve(), options.keep or Path(temporary), options.seed)
        total = compare(command, runs, options.jobs, start + options.time_limit)

    passed = total["launched"] + total["idle"] + total["refused"]
    failed = total["failed"] + len(omissions)
    skipped = f", {total['skipped']} skipped" if total["skipped"] else ""
    print(f"{passed} passed, {failed} failed{skipped}")
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
