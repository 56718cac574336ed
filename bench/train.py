"""G17: a step of SGD on a network with one hidden layer, against PyTorch and its CUDA graph."""

from dataclasses import dataclass
from typing import Callable, Mapping, Optional

import numpy as np

import peers
from compare import enter
from inputs import Array, generate, parse_inputs
from report import Line, Outcome
from session import PLACES, Session
from timing import Contender, race
from worker import Failure, Job

RATE = 0.5  # as in program/train_job.c
PARAMETERS = ("w1", "b1", "w2", "b2")
INPUTS = parse_inputs("x=256x784:-1..1 labels=256:i64:0..10 w1=784x1024:-0.03..0.03 "
                      "b1=1024:-0.03..0.03 w2=1024x10:-0.03..0.03 b2=10:-0.03..0.03")

# Of a parameter's change, which is so much smaller than the parameter that its rounding shows.
TOLERANCE = 1e-4


def given(name: str) -> Array:
    return generate(name, INPUTS[name])


def true_changes() -> list[Array]:
    """What the first step adds to each parameter, by the chain rule in float64."""
    x, w1, b1, w2, b2 = (given(name).astype(np.float64) for name in ("x", *PARAMETERS))
    hidden = np.maximum(x @ w1 + b1, 0)
    powers = np.exp(hidden @ w2 + b2)
    by_logits = (powers / powers.sum(1, keepdims=True) - np.eye(b2.size)[given("labels")]) / len(x)
    by_hidden = (by_logits @ w2.T) * (hidden > 0)
    gradients = x.T @ by_hidden, by_hidden.sum(0), hidden.T @ by_logits, by_logits.sum(0)
    return [-RATE * gradient for gradient in gradients]


def error_of(result: Array) -> float:
    """The worst relative error among the changes, given all parameters in a row after one step."""
    errors, start = [], 0
    for name, change in zip(PARAMETERS, true_changes()):
        actual = result[start:start + change.size].astype(np.float64) - given(name).ravel()
        errors.append(np.sqrt(np.sum((actual - change.ravel())**2) / np.sum(change**2)))
        start += change.size
    return float(np.max(errors))


class TorchStep(peers.Peer):
    """The step as PyTorch's manual writes it, run eagerly or replayed as a CUDA graph."""

    def __init__(self, name: str, on_gpu: bool) -> None:
        self.torch = torch = peers.load_torch(on_gpu)
        self.x, self.labels, *self.parameters = (
            torch.tensor(given(key), device="cuda" if on_gpu else "cpu",
                         requires_grad=key in PARAMETERS) for key in INPUTS)
        self.optimizer = torch.optim.SGD(self.parameters, lr=RATE)
        self.call = self.record() if name == "torch.graph" else self.step
        wait = torch.cuda.current_stream().synchronize if on_gpu else None
        super().__init__(name, "step", "call()", {"call": self.call}, wait)

    def step(self) -> None:
        torch, (w1, b1, w2, b2) = self.torch, self.parameters
        self.optimizer.zero_grad()
        logits = torch.addmm(b2, torch.addmm(b1, self.x, w1).relu(), w2)
        torch.nn.functional.cross_entropy(logits, self.labels).backward()
        self.optimizer.step()

    def record(self) -> Callable[[], None]:
        """A capture needs a few steps before it, on a stream of their own."""
        cuda = self.torch.cuda
        cuda.synchronize()
        with cuda.stream(cuda.Stream()):
            for _ in range(3):
                self.step()
        cuda.synchronize()
        graph = cuda.CUDAGraph()
        with cuda.graph(graph):
            self.step()
        replay: Callable[[], None] = graph.replay
        return replay

    def result(self) -> Array:
        for name, parameter in zip(PARAMETERS, self.parameters):
            parameter.detach().copy_(self.torch.tensor(given(name)))
        self.call()
        return self.torch.cat([p.detach().ravel() for p in self.parameters]).cpu().numpy()


@dataclass(frozen=True)
class TrainingStep:
    name: str
    place: str
    text: str  # "step", or "step and loss" to compute the loss's value too
    targets: Mapping[str, Optional[float]]

    def run(self, session: Session, outcome: Outcome) -> None:
        work = f"SGD {self.text}  784-1024-10 x256"
        outcome.lines = [Line(work)]
        session.worker.load(INPUTS)
        ours = Job(session.worker, "gpuarr", "train", self.text, list(INPUTS), PLACES[self.place])
        ours.count()
        contenders: list[Contender] = [ours]
        for name in self.targets:
            contenders += enter(name, lambda: TorchStep(name, self.place == "gpu"), outcome)

        outcome.timings = race(contenders, session.rounds)
        outcome.launches = ours.launches()
        outcome.errors = {each.name: error_of(each.result()) for each in contenders}
        for name, worst in outcome.errors.items():
            if name == "gpuarr" and not worst <= TOLERANCE:
                raise Failure(f"wrong result: the relative error is {worst:.1e}")
            if not worst <= TOLERANCE:
                outcome.notes.append(f"{name} has a relative error of {worst:.1e}")
        outcome.lines = [outcome.against(name, work, target)
                         for name, target in self.targets.items()]


ROWS = [
    TrainingStep("G17", "gpu", "step", {"torch": 3, "torch.graph": 1 / 1.5}),
    TrainingStep("G17.loss", "gpu", "step and loss", {"torch": None, "torch.graph": None}),
]
