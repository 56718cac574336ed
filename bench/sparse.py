"""A square CSR matrix times a vector or a dense matrix, against CuPy's or SciPy's."""

import functools
import importlib
from dataclasses import dataclass
from typing import Optional

import numpy as np

from compare import enter
from inputs import Array, Input, generate
from peers import Peer, load
from reference import TOLERANCES, norm
from report import Line, Outcome
from session import PLACES, Session
from timing import race
from worker import Failure, Job

SIDE = 10**6
MEAN_ROW = 32
PARETO_INDEX = 1.2  # the median row then has about 6 entries, and the longest nearly all columns
TEXT = "A @ x"


@functools.lru_cache(maxsize=1)
def matrix(spread: str) -> dict[str, Array]:
    """Each entry is at a random place in its own share of its row, so columns rise."""
    random = np.random.default_rng(16)
    lengths = np.full(SIDE, MEAN_ROW)
    if spread == "skewed":
        weights = random.pareto(PARETO_INDEX, SIDE)
        scale = MEAN_ROW / weights.mean()
        for _ in range(10):  # makes up for what the longest rows lose to the edge
            lengths = np.minimum(np.rint(weights * scale), SIDE).astype(np.int64)
            scale *= MEAN_ROW / lengths.mean()
    offsets = np.concatenate([[0], lengths.cumsum()])
    count = int(offsets[-1])
    share = np.repeat(SIDE // np.maximum(lengths, 1), lengths).astype(np.int32)
    ranks = np.arange(count, dtype=np.int32) - np.repeat(offsets[:-1].astype(np.int32), lengths)
    return {"offsets": offsets.astype(np.int32),
            "columns": ranks * share + random.integers(2**30, size=count, dtype=np.int32) % share,
            "values": generate("values", Input((count,)))}


def true_product(parts: dict[str, Array], x: Array) -> Array:
    """In float64."""
    rows = np.repeat(np.arange(SIDE), np.diff(parts["offsets"]))
    values = parts["values"].astype(np.float64)
    sums = [np.bincount(rows, values * column[parts["columns"]], SIDE)
            for column in np.ascontiguousarray(x.reshape(SIDE, -1).T)]
    return np.stack(sums, axis=1).reshape(x.shape)


def peer_of(name: str, parts: dict[str, Array], x: Array) -> Peer:
    library = load(name)
    on_gpu = name == "cupy"
    xp = library if on_gpu else np
    sparse = importlib.import_module("cupyx.scipy.sparse" if on_gpu else "scipy.sparse")
    arrays = tuple(xp.asarray(parts[part]) for part in ("values", "columns", "offsets"))
    names = {"A": sparse.csr_matrix(arrays, shape=(SIDE, SIDE)), "x": xp.asarray(x)}
    return Peer(name, TEXT, TEXT, names, xp.cuda.runtime.deviceSynchronize if on_gpu else None)


@dataclass(frozen=True)
class SparseProduct:
    name: str
    place: str
    spread: str  # of the entries over the rows: "even" or "skewed"
    peer: str
    target: Optional[float]
    shape: tuple[int, ...] = (SIDE,)  # of the dense operand

    def run(self, session: Session, outcome: Outcome) -> None:
        spec = Input(self.shape)
        work = f"{TEXT}  {MEAN_ROW} a row, {self.spread}, {spec}"
        outcome.lines = [Line(work)]  # what a failure shows
        parts, x = matrix(self.spread), generate("x", spec)
        session.worker.load({"x": spec})
        for part, array in parts.items():
            session.worker.ask("input", f"csr_{part}", array.dtype, array.size, data=array.data)
        ours = Job(session.worker, "gpuarr", "sparse", TEXT,
                   [*(f"csr_{part}" for part in parts), "x"], PLACES[self.place])
        ours.count()
        contenders = [ours, *enter(self.peer, lambda: peer_of(self.peer, parts, x), outcome)]

        outcome.timings = race(contenders, session.rounds)
        outcome.launches = ours.launches()
        expected = true_product(parts, x)
        for contender in contenders:
            result = contender.result()
            actual = result.get() if hasattr(result, "get") else result
            outcome.errors[contender.name] = norm(actual - expected) / norm(expected)
        if not outcome.errors["gpuarr"] <= TOLERANCES["float32"]:
            raise Failure(f"wrong result: the relative error is {outcome.errors['gpuarr']:.1e}")
        outcome.lines = [outcome.against(self.peer, work, self.target)]


ROWS = [
    SparseProduct("G16.even", "gpu", "even", "cupy", 0.9),
    SparseProduct("G16.matrix", "gpu", "even", "cupy", None, (SIDE, 8)),
    SparseProduct("G16.skewed", "gpu", "skewed", "cupy", 0.9),
    SparseProduct("H16.even", "host", "even", "scipy", 1),
    SparseProduct("H16.matrix", "host", "even", "scipy", 1, (SIDE, 8)),
    SparseProduct("H16.skewed", "host", "skewed", "scipy", 1),
]
