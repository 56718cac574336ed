"""The rows, and their targets. README.md says how to add one."""

import fnmatch
from typing import Protocol

import genetic
import sparse
import train
from adhoc import cliff_rows
from choices import Choices
from compare import Comparison
from memory import Footprint, RoundTrip, Transfer
from report import Outcome
from runtime import SecondProcess, SmallArrays, SteadyLoop
from session import Session


class Row(Protocol):
    @property
    def name(self) -> str:
        """A group such as G4, and after a dot the case if there are several."""

    @property
    def place(self) -> str:
        """A key of session.PLACES."""

    def run(self, session: Session, outcome: Outcome) -> None:
        """Fills in the outcome, or raises an exception."""


def steady_rows(place: str) -> list[Row]:
    """A loop's counters, and its cost over raw launches that are queued, or each waited for."""
    overhead = {"opencl-add": 2e-6}
    return [
        SteadyLoop(f"R2.{place}.loop", place, "std((a - mean(a, axis=0)) @ b)", "a,b=256x256"),
        Comparison(f"R2.{place}.queue", place, "a + b", "a,b=1024", overhead, by="overhead",
                   job="add", calls=200),
        Comparison(f"R2.{place}.wait", place, "a + b", "a,b=1024", overhead, by="overhead",
                   job="add"),
    ]


HOST_PEERS = "numpy|numexpr"

LAYER_NORM = "(a - mean(a, axis=1, keepdims=True)) / sqrt(var(a, axis=1, keepdims=True) + 1e-5)"
JACOBI_STEP = ("set_slice(a, (slice(1, -1), slice(1, -1)), "
               "(a[:-2, 1:-1] + a[2:, 1:-1] + a[1:-1, :-2] + a[1:-1, 2:]) * 0.25)")

# The vectors are computed too. The values are what is checked, as they have no choice of signs.
SVD = "svd(a, full_matrices=False)[1]"

PRODUCTS = [
    ("256", "a @ b", "a,b=256x256"),
    ("1024", "a @ b", "a,b=1024x1024"),
    ("odd", "a @ b", "a=1000x999 b=999x1001"),
    ("tn", "a.T @ b", "a,b=1024x1024"),
    ("nt", "a @ b.T", "a,b=1024x1024"),
    ("tt", "a.T @ b.T", "a,b=1024x1024"),
    ("layer", "a @ b", "a=256x784 b=784x1024"),
    ("batch", "a @ b", "a,b=512x64x64"),
    ("mv", "a @ b", "a=8192x8192 b=8192"),
    ("vm", "b @ a", "a=8192x8192 b=8192"),
]

ROWS: list[Row] = [
    Comparison("G1.add", "gpu", "a + b", "a,b=2^27", {"torch": 0.97, "cupy": None}),
    Comparison("G1.sin", "gpu", "sin(a)", "a=2^27", {"torch": 0.97, "cupy": None}),
    Comparison("G2", "gpu", "(a*b + c) / d", "a,b,c=2^27 d=2^27:0.5..2",
               {"torch": 1.7, "torch.compile": 1.0, "cupy": None}),
    Comparison("G3", "gpu", "sum((a - b)**2)", "a,b=2^27",
               {"torch": 2.5, "torch.compile": 1.4, "cupy": None}),
    *(Comparison(f"G4.{function}", "gpu", f"{function}(a)", "a=2^27", {"torch": 0.97})
      for function in ("sum", "std")),
    *(Comparison(f"G4.{function}.{case}{axis}", "gpu", f"{function}(a, axis={axis})", f"a={shape}",
                 {"torch": 0.97})
      for case, shape in (("wide", "32768x4096"), ("thin", "2^24x8"))
      for function in ("sum", "std")
      for axis in (0, 1)),
    Comparison("G5", "gpu", "softmax(a, axis=1)", "a=32768x4096",
               {"torch.compile": 1.0, "torch": None}),
    Comparison("G5.norm", "gpu", LAYER_NORM, "a=32768x4096", {"torch": None}),
    Comparison("G6", "gpu", "ascontiguousarray(a.T)", "a=8192x8192",
               {"torch": 2.5, "opencl-copy": None}),
    Comparison("G7", "gpu", "cumsum(a)", "a=2^27", {"torch": 1.0}),
    Comparison("G8", "gpu", "sort(a)", "a=2^24", {"cupy": 0.8, "torch": None}),
    Comparison("G9", "gpu", "a @ b", "a,b=4096x4096", {"clblast": 1.35, "torch": None},
               settings={"matmul": "portable"}),
    *(Comparison(f"G10.{side}", "gpu", "a @ b", f"a,b={side}x{side}", {"torch": 1.3},
                 as_accurate_as="torch") for side in (4096, 8192)),
    *(Comparison(f"G11.{case}", "gpu", text, inputs, {"torch": 0.9})
      for case, text, inputs in PRODUCTS),
    Comparison("G12", "gpu", "a @ b", "a,b=4096x4096:f64", {"torch": 0.8}),
    Comparison("G13", "gpu", "fft(a)", "a=4096x4096:c64", {"torch|cupy": 0.8}),
    # The floor is a copy of the image.
    Comparison("G14", "gpu", "convolve2d(a, b, mode='same')", "a=4096x4096 b=7x7",
               {"torch|cupy": 1.0, "opencl-copy": 1 / 3}),
    Comparison("G15", "gpu", SVD, "a=1024x1024", {"torch": 0.5}),
    *sparse.ROWS,
    *train.ROWS,
    *genetic.ROWS,
    Transfer("G18.upload", "gpu", "upload", "2^27", target=2.5),
    Transfer("G18.download", "gpu", "download", "2^27", target=2.5),
    RoundTrip("G19", "gpu", "1e8", auto_target=5, device_target=2),
    Comparison("G20", "gpu", JACOBI_STEP, "a=8192x8192", {"opencl-copy": 1 / 1.3, "torch": None}),

    Comparison("H1", "host", "a + b", "a,b=2^24", {HOST_PEERS: 1.3}),
    Comparison("H2", "host", "(a*b + c) / d", "a,b,c=2^24 d=2^24:0.5..2", {HOST_PEERS: 2.2}),
    Comparison("H3", "host", "sum((a - b)**2)", "a,b=2^24", {HOST_PEERS: 4}),
    Comparison("H4", "host", "exp(-a*a) * sin(b) + log(c)", "a,b=2^24 c=2^24:0.5..2",
               {HOST_PEERS: 3}),
    Comparison("H5.std", "host", "std(a)", "a=2^24", {"numpy": 4}),
    Comparison("H5.cumsum", "host", "cumsum(a)", "a=2^24", {"numpy": 4}),
    Comparison("H6", "host", "sort(a)", "a=2^24", {"numpy": 1}),
    Comparison("H7", "auto", "a + b", "a,b=100", {"numpy": 1}, job="add", calls=100),
    Comparison("H8.matmul", "host", "a @ b", "a,b=2048x2048", {"sgemm": 0.95}),
    Comparison("H8.svd", "host", SVD, "a=1024x1024", {"sgesdd": 0.95}),
    Comparison("H9.add", "cpu", "a + b", "a,b=2^24", {"opencl-add": 0.7}, by="bandwidth"),
    Comparison("H9.fused", "cpu", "(a*b + c) / d", "a,b,c=2^24 d=2^24:0.5..2", {"opencl-add": 0.7},
               by="bandwidth"),
    Comparison("H9.sum", "cpu", "sum((a - b)**2)", "a,b=2^24", {"opencl-add": 0.7}, by="bandwidth"),
    Comparison("HF.batch", "host", "fft(a)", "a=4096x4096:c64", {"numpy": 1}),
    Comparison("HF.real", "host", "rfft(a)", "a=4096x1000:f64", {"numpy": 1}),
    Comparison("HF.prime", "host", "fft(a)", "a=1000003:c128", {"numpy": 0.5}),

    SecondProcess("R1.gpu", "gpu", target=None, repeats=1),
    SecondProcess("R1.cpu", "cpu", target=50, repeats=3),
    *steady_rows("gpu"),
    *steady_rows("cpu"),
    SmallArrays("R3"),
    Choices("R4.gpu", "gpu"),
    Choices("R4.cpu", "cpu"),
    *(Footprint(f"R5.{place}.{case}", place, text, reduces=case == "sum")
      for place in ("gpu", "cpu", "host")
      for case, text in (("map", "(a*b + c) * (a - c)"), ("sum", "sum((a - b)**2 + c)"))),

    *cliff_rows("gpu", "torch"),
    *cliff_rows("host", "numpy"),
]


def matches(name: str, pattern: str) -> bool:
    """G is every G row, G4 its cases, and G4.sum theirs. Wildcards are the shell's."""
    name, pattern = name.lower(), pattern.lower()
    return pattern == name[0] or any(fnmatch.fnmatchcase(name, pattern + end) for end in ("", ".*"))


def select(patterns: list[str]) -> list[Row]:
    """The rows that any pattern matches, or all for no patterns."""
    for pattern in patterns:
        if not any(matches(row.name, pattern) for row in ROWS):
            raise ValueError(f"no row is named {pattern}; --list shows the names")
    return [row for row in ROWS
            if not patterns or any(matches(row.name, pattern) for pattern in patterns)]
