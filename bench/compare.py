"""The usual kind of row: one expression, raced against its peers and then checked."""

import functools
from dataclasses import dataclass, field
from typing import Callable, Mapping, Optional

from inputs import Array, Inputs, describe, parse_inputs
from peers import PEERS, Missing
from reference import Reference
from report import Line, Outcome
from session import PLACES, Session
from timing import Contender, race
from worker import Failure, Job, Settings

# The peers in gpuarr-bench, and what each computes from a row's first inputs.
C_PEERS = {"opencl-copy": "{}", "opencl-add": "{} + {}", "clblast": "{} @ {}",
           "sgemm": "{} @ {}", "sgesdd": "svd({}, full_matrices=False)[1]"}

PEER_TOLERANCE = 1e-3


def reason(error: Exception) -> str:
    """One line on an exception."""
    message = str(error).strip().split("\n")[0][:300]
    return message if isinstance(error, (Failure, Missing)) else (
        f"{type(error).__name__}: {message}")


def enter(name: str, make: Callable[[], Contender], outcome: Outcome) -> list[Contender]:
    """A peer if it can do the work, and otherwise a note."""
    try:
        peer = make()
        peer.sample(1, 1, 1)
    except Exception as error:  # whatever a peer raises, the row can go on without it
        outcome.notes.append(f"without {name}: {reason(error)}")
        return []
    return [peer]


def check_peer(name: str, result: Array, reference: Reference, outcome: Outcome) -> None:
    """A peer's error fails no row, but the reader should know if it did other work."""
    try:
        error = outcome.errors[name] = reference.error(result)
    except Exception as failure:
        outcome.notes.append(f"{name} is not checked: {reason(failure)}")
        return
    if error > PEER_TOLERANCE:
        outcome.notes.append(f"{name} has a relative error of {error:.1e}")


@dataclass(frozen=True)
class Comparison:
    name: str
    place: str
    text: str
    inputs: str | Inputs

    # The ratio to reach against each peer, or None. "numpy|numexpr" is the faster of the two.
    targets: Mapping[str, Optional[float]]

    # What a line shows: "time", the ratio of times; "bandwidth", that of the bytes moved a second;
    # or "overhead", the seconds that gpuarr takes beyond the peer.
    by: str = "time"

    as_accurate_as: str = ""  # a peer whose error gpuarr's must not pass

    settings: Settings = field(default_factory=dict)
    job: str = "expr"  # how gpuarr-bench calls gpuarr
    calls: int = 1  # before each wait

    @functools.cached_property
    def specs(self) -> Inputs:
        return parse_inputs(self.inputs) if isinstance(self.inputs, str) else self.inputs

    @property
    def work(self) -> str:
        return f"{self.text}  {describe(self.specs)}"

    def inputs_of(self, name: str) -> list[str]:
        return list(self.specs)[:C_PEERS[name].count("{}") if name in C_PEERS else None]

    def enter_peers(self, session: Session, outcome: Outcome) -> list[Contender]:
        """The peers that can do the work. The others get a note."""
        entered: list[Contender] = []
        for name in dict.fromkeys(name for group in self.targets for name in group.split("|")):
            if name in C_PEERS:
                taken = self.inputs_of(name)
                if len(taken) < C_PEERS[name].count("{}"):
                    raise Failure(f"{name} takes more inputs")
                entered.append(Job(session.worker, name, name, C_PEERS[name].format(*taken), taken,
                                   PLACES[self.place]))
            else:
                entered += enter(
                    name, lambda: PEERS[name](self.text, self.specs, self.place == "gpu"), outcome)
        return entered

    def check(self, contenders: list[Contender], outcome: Outcome) -> dict[str, int]:
        """Checks every result, gpuarr's first, and returns the bytes that each contender moves."""
        reference = functools.cache(lambda text: Reference(text, self.specs, self.place == "gpu"))
        moved = {}
        for contender in contenders:
            name, result = contender.name, contender.result()
            if name == "gpuarr":
                outcome.errors[name] = reference(contender.text).check(result)
            else:
                check_peer(name, result, reference(contender.text), outcome)
            moved[name] = result.nbytes + sum(self.specs[i].nbytes for i in self.inputs_of(name))
        return moved

    def line(self, group: str, outcome: Outcome, moved: dict[str, int]) -> Line:
        seconds = {name: timing.median for name, timing in outcome.timings.items()}
        work, ours, target = self.work, seconds["gpuarr"], self.targets[group]
        present = [name for name in group.split("|") if name in seconds]
        if not present:
            return outcome.against(group, work, target)

        peer = min(present, key=seconds.__getitem__)
        theirs = seconds[peer]
        if self.by == "overhead":
            return Line(work, ours, peer, theirs, ours - theirs, target, "extra seconds")
        if self.by == "bandwidth":
            rate, peer_rate = moved["gpuarr"] / ours, moved[peer] / theirs
            return Line(f"{work}  {rate / 1e9:.1f} GB/s", ours, peer, theirs, rate / peer_rate,
                        target)
        return outcome.against(peer, work, target)

    def run(self, session: Session, outcome: Outcome) -> None:
        outcome.lines = [Line(self.work)]  # what a failure shows
        session.worker.load(self.specs)
        ours = Job(session.worker, "gpuarr", self.job, self.text, list(self.specs),
                   {**PLACES[self.place], **self.settings})
        ours.count()  # fails early, before the peers take their time to start
        contenders = [ours, *self.enter_peers(session, outcome)]

        outcome.timings = race(contenders, session.rounds, self.calls)
        outcome.launches = ours.launches()
        moved = self.check(contenders, outcome)
        outcome.moved = moved["gpuarr"]
        outcome.lines = [self.line(group, outcome, moved) for group in self.targets]
        if self.as_accurate_as in outcome.errors:
            ours_off, theirs_off = outcome.errors["gpuarr"], outcome.errors[self.as_accurate_as]
            outcome.lines.append(Line(f"error {ours_off:.1e} against {theirs_off:.1e}",
                                      peer=self.as_accurate_as, figure=ours_off / theirs_off,
                                      target=1, unit="factor"))
