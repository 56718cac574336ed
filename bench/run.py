#!/usr/bin/env python3
"""Times gpuarr beside its peers. README.md in this folder says more.

  run.py [ROW...]                          the rows with targets: all, or some such as G, H1, G4.std
  run.py expr EXPRESSION... NAME=SHAPE...  other work, such as 'sum(a*b, axis=0)' a,b=2^20x8:f64
"""

import argparse
import importlib.util
import io
import json
import shutil
import sys
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any, Callable, Sequence

if not importlib.util.find_spec("numpy"):
    sys.exit(f"{sys.executable} has no NumPy. Install it, or run: make bench PYTHON=another-python")

import numpy as np

import adhoc
import peers
import report
import rows
from compare import reason
from session import PLACES, Session
from worker import Failure

JSON_VERSION = 1


def words_of(text: str) -> list[str]:
    return text.replace(",", " ").split()


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(usage="%(prog)s [MODE] [WORD...] [OPTION...]",
                                     description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("words", nargs="*", help=argparse.SUPPRESS)
    add("--program", default="gpuarr-bench", help="the path of gpuarr-bench, if it is not on PATH")
    add("--command", default="gpuarr", help="the path of gpuarr, which R4 runs")
    add("--json", metavar="FILE", help="write the results there too")
    add("--keep", metavar="FOLDER", help="leave R4's calibration, sweeps and picture there")
    add("--rounds", type=int, default=15, help="turns for each contender (default: 15)")
    add("--list", action="store_true", help="print the rows' names and stop")
    add("--on", choices=PLACES, help="where gpuarr computes: only those rows, or for expr, "
        "instead of the best place there is")
    add("--peers", type=words_of, default=[], help="expr: the peers, between commas")
    add("--file", help="expr: more expressions and inputs, a command line on each line")
    return parser


def attempt(session: Session, work: Callable[[], None]) -> str:
    """Why the work failed, or "". What follows a failure gets a new worker."""
    try:
        work()
    except Exception as error:  # no failure, not even a peer's, may cost the other rows
        session.stop_worker()
        return reason(error)
    return ""


def run_rows(session: Session, chosen: Sequence[rows.Row], verbose: bool) -> list[dict[str, Any]]:
    outcomes = []
    report.print_heading()
    for row in chosen:
        outcome = report.Outcome(row.name, row.place, skipped=session.lack(row.place))
        if not outcome.skipped:
            outcome.failure = attempt(session, lambda: row.run(session, outcome))
        if verbose and outcome.launches and outcome.launches > 1:
            outcome.notes.append(f"{outcome.launches} launches")
        report.print_outcome(outcome)
        outcomes.append(outcome)
    report.print_summary(outcomes)
    return [outcome.to_json() for outcome in outcomes]


def interpret(options: argparse.Namespace) -> None:
    """Checks the options, and adds the mode and what it is to run."""
    words = options.words
    options.mode = words.pop(0) if words[:1] == ["expr"] else "rows"
    if options.rounds < 1:
        raise ValueError("--rounds takes a number from 1")

    if options.mode == "rows":
        options.rows = [row for row in rows.select(words_of(" ".join(words)))
                        if options.on in (None, row.place)]
    else:
        options.cases = adhoc.parse_words(words)
        options.cases += adhoc.parse_file(options.file) if options.file else []
        adhoc.check_peers(options.peers)
        if not options.cases:
            raise ValueError("expr takes an expression and its inputs, such as 'a + b' a,b=1e6")
    if options.keep and not Path(options.keep).is_dir():
        raise ValueError(f"there is no folder {options.keep}")
    if options.json and not Path(options.json).parent.is_dir():
        raise ValueError(f"there is no folder for {options.json}")


def run(session: Session, options: argparse.Namespace) -> list[dict[str, Any]]:
    if options.mode == "rows":
        return run_rows(session, options.rows, verbose=False)
    place = options.on or ("host" if session.lack("gpu") else "gpu")
    return run_rows(session, adhoc.make_rows(options.cases, place, options.peers), verbose=True)


def main() -> int:
    parser = make_parser()
    options = parser.parse_intermixed_args()
    if options.list:
        print("\n".join(row.name for row in rows.ROWS))
        return 0
    try:
        interpret(options)
    except (ValueError, OSError) as error:
        parser.error(str(error))
    program = shutil.which(options.program)
    if not program:
        parser.error(f"{options.program} is not found: run make, and give its path with --program")

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)
    np.seterr(all="ignore")
    start = time.monotonic()
    session = Session(program, options.command, options.rounds, options.keep)
    try:
        report.print_devices(session.devices)
        results = run(session, options)
    finally:
        session.stop_worker()
    versions = "".join(f", {name} {version}" for name, version in peers.versions.items())
    print(f"took {time.monotonic() - start:.0f} s{versions}")

    if options.json:
        document = {"version": JSON_VERSION, "mode": options.mode, "peers": peers.versions,
                    "devices": [asdict(device) for device in session.devices], "results": results}
        Path(options.json).write_text(json.dumps(document, indent=1) + "\n")
    return 1 if any(result["failure"] for result in results) else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (Failure, OSError) as error:
        sys.exit(f"run.py: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
