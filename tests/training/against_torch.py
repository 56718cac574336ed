#!/usr/bin/env python3
"""Compares the gradients of examples/classifier's network, and both optimisers, with PyTorch's.

    against_torch.py build/.libs/libgpuarr.so SAMPLES.npy LABELS.npy

gpuarr works in float32 where the GPUARR_* settings say, and PyTorch in float64. An error is the
norm of the difference over that of PyTorch's result. The exit status is 1 if one is too large.
"""

import ctypes
import functools
import sys
from collections.abc import Callable, Sequence
from ctypes import c_char_p, c_double, c_int, c_int64, c_size_t, c_void_p
from typing import Any

import numpy as np
import torch

HIDDEN, BATCH, STEPS, RATE, DECAY = 128, 32, 10, 0.004, 0.01
NAMES = ("w1", "b1", "w2", "b2", "w3", "b3")
LOSS = "cross_entropy(relu(relu(x @ w1 + b1) @ w2 + b2) @ w3 + b3, labels)"
DTYPES = {"int64": 2, "float32": 3}
WEIGHT_DECAY = 1  # of gpuarr_hyperparameter

# A change is far smaller than its parameter, whose rounding therefore shows in it.
GRADIENT_BOUND, CHANGE_BOUND = 1e-6, 1e-4


class Library:
    """Calls gpuarr, and raises its errors. Handles last until the process ends."""

    def __init__(self, path: str) -> None:
        self.library = ctypes.CDLL(path)
        self.library.gpuarr_last_error.restype = c_char_p
        self.context = self.make("default_context")

    def call(self, name: str, result: Any, arguments: Sequence[Any]) -> Any:
        function = getattr(self.library, f"gpuarr_{name}")
        function.restype = result
        return function(*((c_void_p * len(a))(*a) if isinstance(a, list) else a for a in arguments))

    def make(self, name: str, *arguments: Any) -> c_void_p:
        made = self.call(name, c_void_p, arguments)
        if not made:
            raise RuntimeError(self.library.gpuarr_last_error().decode())
        return c_void_p(made)

    def do(self, name: str, *arguments: Any) -> None:
        if self.call(name, c_int, arguments):
            raise RuntimeError(self.library.gpuarr_last_error().decode())

    def array(self, a: np.ndarray) -> c_void_p:
        a = np.ascontiguousarray(a)
        return self.make("from_host", self.context, c_void_p(a.ctypes.data), DTYPES[a.dtype.name],
                         a.ndim, (c_int64 * a.ndim)(*a.shape))

    def read(self, handle: Any, shape: tuple[int, ...]) -> np.ndarray:
        a = np.empty(shape, np.float32)
        self.do("to_host", handle, c_void_p(a.ctypes.data), c_size_t(a.nbytes))
        return a

    def gradients(self, parameters: list[c_void_p], x: np.ndarray,
                  labels: np.ndarray) -> list[c_void_p]:
        tape = self.make("tape_begin")
        for parameter in parameters:
            self.do("tape_watch", tape, parameter)
        loss = self.make("expr_list", self.context, LOSS.encode(),
                         ", ".join((*NAMES, "x", "labels")).encode(),
                         [*parameters, self.array(x), self.array(labels)])
        found = (c_void_p * len(parameters))()
        self.do("grad_many", tape, loss, len(parameters), parameters, found)
        self.do("tape_end", tape)
        return [c_void_p(address) for address in found]


def back_propagate(tensors: list[Any], x: np.ndarray, labels: np.ndarray) -> None:
    w1, b1, w2, b2, w3, b3 = tensors
    logits = ((torch.tensor(x).double() @ w1 + b1).relu() @ w2 + b2).relu() @ w3 + b3
    torch.nn.functional.cross_entropy(logits, torch.tensor(labels)).backward()


def report(title: str, ours: list[np.ndarray], theirs: list[np.ndarray], bound: float) -> bool:
    errors = [np.linalg.norm(a - b) / np.linalg.norm(b) for a, b in zip(ours, theirs)]
    print(f"{title:<18}", "  ".join(f"{name} {error:.1e}" for name, error in zip(NAMES, errors)))
    return all(error <= bound for error in errors)


def compare(gpuarr: Library, method: str, optimizer: c_void_p, make_theirs: Callable[..., Any],
            x: np.ndarray, labels: np.ndarray) -> bool:
    random = np.random.default_rng(0)
    widths = x.shape[1], HIDDEN, HIDDEN, labels.max() + 1
    first = [random.normal(0, deviation, shape).astype(np.float32)
             for rows, columns in zip(widths, widths[1:])
             for deviation, shape in (((2 / rows)**0.5, (rows, columns)), (0.1, (columns,)))]
    parameters = [gpuarr.array(a) for a in first]
    tensors = [torch.tensor(a, dtype=torch.float64, requires_grad=True) for a in first]
    theirs = make_theirs(tensors, lr=RATE, weight_decay=DECAY)
    gpuarr.do("optimizer_set", optimizer, WEIGHT_DECAY, c_double(DECAY))

    agrees = True
    for step in range(STEPS):
        batch = random.integers(0, len(x), BATCH)
        gradients = gpuarr.gradients(parameters, x[batch], labels[batch])
        theirs.zero_grad()
        back_propagate(tensors, x[batch], labels[batch])
        if step == 0:
            ours = [gpuarr.read(g, a.shape) for g, a in zip(gradients, first)]
            agrees = report("gradients", ours, [t.grad.numpy() for t in tensors], GRADIENT_BOUND)
        gpuarr.do("optimizer_step", optimizer, len(parameters), parameters, gradients)
        theirs.step()
    return report(f"{STEPS} steps of {method}",
                  [gpuarr.read(p, a.shape) - a for p, a in zip(parameters, first)],
                  [t.detach().numpy() - a for t, a in zip(tensors, first)], CHANGE_BOUND) and agrees


def main(library: str, samples: str, labels: str) -> int:
    gpuarr = Library(library)
    classes = np.load(labels).astype(np.int64).ravel()
    x = np.load(samples).astype(np.float32).reshape(len(classes), -1)
    x = (x - x.mean(0)) / x.std()
    print(f"PyTorch {torch.__version__}")
    sgd = compare(gpuarr, "SGD", gpuarr.make("optimizer_new_sgd", c_double(RATE), c_double(0.9)),
                  functools.partial(torch.optim.SGD, momentum=0.9), x, classes)
    adam = compare(gpuarr, "Adam", gpuarr.make("optimizer_new_adam", c_double(RATE)),
                   torch.optim.AdamW, x, classes)
    return 0 if sgd and adam else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 4 else __doc__)
