"""Checks results against the same expression in float64."""

import contextlib
import math
from typing import Any

import numpy as np

import peers
from inputs import Array, Inputs, generate
from worker import Failure

TOLERANCES = {"float16": 1e-3, "float32": 1e-5, "float64": 1e-12, "complex64": 1e-5,
              "complex128": 1e-12}


def widened(array: Array) -> Array:
    return np.asarray(array, np.result_type(array, np.float64))


def widened_tensor(tensor: Array) -> Array:
    return tensor.cdouble() if tensor.is_complex() else tensor.double()


def in_numpy(text: str, inputs: Inputs) -> tuple[Any, Array]:
    arrays = {name: generate(name, spec) for name, spec in inputs.items()}
    arrays |= {name: widened(array) for name, array in arrays.items() if array.dtype.kind in "fc"}
    return np, widened(eval(text, peers.numpy_names(text, np) | arrays))


def in_torch(text: str, inputs: Inputs) -> tuple[Any, Array]:
    torch = peers.load_torch(on_gpu=True)
    tensors = {name: widened_tensor(peers.tensor(name, spec, True))
               for name, spec in inputs.items()}
    return torch, widened_tensor(eval(text, peers.torch_names(text, torch) | tensors))


def norm(array: Array) -> float:
    """Without BLAS, whose threads would still be spinning during the next row."""
    return math.sqrt((abs(array)**2).sum())


class Reference:
    """An expression's true value."""

    def __init__(self, text: str, inputs: Inputs, on_gpu: bool) -> None:
        self.dtypes = {spec.dtype for spec in inputs.values()}
        # NumPy takes seconds at a GPU's sizes. But PyTorch has other rules for integers, and does
        # not take every expression.
        if on_gpu and self.dtypes <= TOLERANCES.keys():
            with contextlib.suppress(peers.Missing, NameError, TypeError, ValueError, RuntimeError):
                self.xp, self.value = in_torch(text, inputs)
                return
        self.xp, self.value = in_numpy(text, inputs)

    def error(self, result: Array) -> float:
        """The norm of the difference over that of the value. NaN and infinity must be matched."""
        xp, expected = self.xp, self.value
        if tuple(result.shape) != tuple(expected.shape):
            raise Failure(f"the result has shape {tuple(result.shape)}, "
                          f"not {tuple(expected.shape)}")
        if xp is np:
            result = result.cpu() if hasattr(result, "cpu") else result
            actual = result.get() if hasattr(result, "get") else np.asarray(result)
        else:
            actual = xp.as_tensor(result, device=expected.device)
        same = (actual == expected) | (xp.isnan(actual) & xp.isnan(expected))
        difference = norm(xp.where(same, 0, actual - expected))
        size = norm(xp.where(xp.isfinite(expected), expected, 0))
        return math.inf if math.isnan(difference) else difference / (size or 1)

    def check(self, result: Array) -> float:
        """The error of a NumPy array. Fails if the narrowest type involved does not explain it."""
        error = self.error(result)
        tolerance = max(TOLERANCES.get(dtype, 0) for dtype in {result.dtype.name, *self.dtypes})
        if error > tolerance:
            raise Failure(f"wrong result: the relative error is {error:.1e}, over {tolerance:g}")
        return error
