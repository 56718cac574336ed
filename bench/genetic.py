"""The genetic optimiser on Rastrigin's function, against the same algorithm in NumPy.

Both use float32 and the default settings of doc/genetic.md. NumPy takes every short cut that
leaves the distribution of a generation as it is: it sorts without regard to ties, breeds each kind
of child in a block of its own and in place, and draws only the mutations that happen.
"""

from dataclasses import dataclass

import numpy as np

from inputs import Array
from peers import Peer
from report import Line, Outcome
from session import PLACES, Session
from timing import race
from worker import Failure, Job

FITNESS = "sum(x*x - 10*cos(2*pi*x), axis=1) + 10*x.shape[1]"
BOUND = 5.12
ELITES = 1
TOURNAMENT_SIZE = 5
CROSSOVER_RATE = 0.9

SCORE_TOLERANCE = 1e-5
MEAN_TOLERANCE = 0.03  # between two runs of so many individuals, which draw different numbers


def rastrigin(x: Array) -> Array:
    waves = x * (2 * np.pi)
    np.cos(waves, out=waves)
    return np.einsum("ij,ij->i", x, x) - 10 * np.einsum("ij->i", waves) + 10 * x.shape[1]


def cross(rng: np.random.Generator, genes: Array, parents: Array) -> Array:
    """The children: first the elites, then those on a line, the mixed ones, and the copies."""
    half = CROSSOVER_RATE / 2
    on_line, mixed, _ = rng.multinomial(len(genes) - ELITES, [half, half, 1 - CROSSOVER_RATE])
    children = genes.take(parents[0], axis=0)
    first = children[ELITES:ELITES + on_line + mixed]
    second = genes.take(parents[1, ELITES:ELITES + on_line + mixed], axis=0)

    a, b = first[:on_line], second[:on_line]
    b -= a
    b *= rng.random((on_line, 1), np.float32) * 2 - 0.5
    a += b
    np.clip(a, -BOUND, BOUND, out=a)

    # Exchanging bits is several times faster than `where` with a mask that no branch predicts.
    a, b = first[on_line:].view(np.uint32), second[on_line:].view(np.uint32)
    b ^= a
    b *= np.unpackbits(np.frombuffer(rng.bytes(a.size // 8 + 1), np.uint8),
                       count=a.size).reshape(a.shape)
    a ^= b
    return children


def mutate(rng: np.random.Generator, children: Array) -> None:
    genes = children[ELITES:].reshape(-1)
    rate = 1 / children.shape[1]
    expected = genes.size * rate
    places = rng.geometric(rate, int(expected + 8 * expected**0.5)).cumsum() - 1
    places = places[:places.searchsorted(genes.size)]
    halvings = rng.integers(0, 256, places.size, np.int32) ** 2 >> 11
    steps = np.ldexp((rng.random(places.size, np.float32) * 2 - 1) * (2 * BOUND), -halvings)
    genes[places] = np.clip(genes[places] + steps, -BOUND, BOUND)


def evolve(population: int, length: int, generations: int) -> Array:
    """The best score, the best individual, and the mean score of each generation."""
    rng = np.random.default_rng(0)
    genes = rng.random((population, length), np.float32)
    genes *= 2 * BOUND
    genes -= BOUND
    means: list[float] = []
    while True:
        scores = rastrigin(genes)
        order = scores.argsort()
        means.append(scores[np.isfinite(scores)].mean())
        if len(means) == generations:
            return np.concatenate([scores[order[:1]], genes[order[0]], means])
        ranks = rng.integers(0, population, (TOURNAMENT_SIZE, 2, population), np.int32).min(axis=0)
        ranks[:, :ELITES] = np.arange(ELITES)
        genes = cross(rng, genes, order.take(ranks))
        mutate(rng, genes)


@dataclass(frozen=True)
class Evolution:
    name: str
    place: str
    population: int
    length: int
    generations: int
    target: float

    def check(self, ours: Array, theirs: Array, outcome: Outcome) -> None:
        """The best individual must have its score, and the two must improve at the same pace."""
        score, best, means = np.split(ours, [1, 1 + self.length])
        error = outcome.errors["gpuarr"] = abs(score[0] / rastrigin(best[None])[0] - 1)
        if not error <= SCORE_TOLERANCE:
            raise Failure(f"wrong result: the best score has a relative error of {error:.1e}")
        apart = outcome.errors["numpy"] = np.abs(theirs[1 + self.length:] / means - 1).max()
        if not apart <= MEAN_TOLERANCE:
            raise Failure(f"wrong result: a generation's mean score is {apart:.1%} from NumPy's")

    def run(self, session: Session, outcome: Outcome) -> None:
        work = f"{self.generations} generations of {self.population}x{self.length}, Rastrigin"
        outcome.lines = [Line(work)]
        session.worker.load({})
        text = f"{self.population} {self.length} {BOUND} {self.generations} {FITNESS}"
        ours = Job(session.worker, "gpuarr", "genetic", text, [], PLACES[self.place])
        outcome.launches = ours.launches()
        peer = Peer("numpy", FITNESS, f"evolve({self.population}, {self.length}, "
                    f"{self.generations})", {"evolve": evolve})

        outcome.timings = race([ours, peer], session.rounds)
        self.check(ours.result(), peer.result(), outcome)
        outcome.lines = [outcome.against("numpy", work, self.target)]


ROWS = [Evolution("GA", "gpu", population=100_000, length=32, generations=20, target=50)]
