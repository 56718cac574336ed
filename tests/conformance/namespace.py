"""Evaluates an expression with NumPy, given plain definitions of the functions that it lacks."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from arrays import join
from names import autodiff, convolve, decompose, sparse, train

NAMES: dict[str, Any] = {name: getattr(module, name) for module in (np.fft, np.linalg, np)
                         for name in module.__all__}
NAMES["flatten"] = np.ravel
NAMES["fft"] = np.fft.fft  # and not the module
NAMES |= autodiff.NAMES | convolve.NAMES | decompose.NAMES | sparse.NAMES | train.NAMES

Function = Callable[..., Any]


def define(function: Function) -> Function:
    NAMES[function.__name__] = function
    return function


def floating(*operands: Any) -> np.dtype:
    """The type that a function such as sqrt would give."""
    return np.sqrt(np.zeros((), np.result_type(*operands))).dtype


def real_floats(x: Any) -> np.ndarray:
    if np.iscomplexobj(x):
        raise TypeError("it takes real numbers")
    return np.asarray(x, floating(x))


def each(function: Callable[[float], float], x: Any) -> np.ndarray:
    x = real_floats(x)
    return np.vectorize(function, otypes=[float])(x.astype(float)).astype(x.dtype)


@define
def erf(x: Any) -> np.ndarray:
    return each(math.erf, x)


@define
def gelu(x: Any) -> np.ndarray:
    return each(lambda v: -0.0 if v == -math.inf else v / 2 * math.erfc(-v / math.sqrt(2)), x)


@define
def relu(x: Any) -> np.ndarray:
    return np.maximum(x, False)


@define
def sigmoid(x: Any) -> np.ndarray:
    return 1 / (1 + np.exp(-real_floats(x)))


@define
def fma(x1: Any, x2: Any, x3: Any) -> np.ndarray:
    """For finite numbers."""
    exactly = np.vectorize(lambda a, b, c: float(Fraction(a) * Fraction(b) + Fraction(c)), [float])
    return exactly(*(np.asarray(x, float) for x in (x1, x2, x3))).astype(floating(x1, x2, x3))


class Complex:
    """Python's `complex`, as a type and as a function, which here takes arrays too."""

    dtype = np.dtype(complex)

    def __call__(self, real: Any, imag: Any = 0) -> np.ndarray:
        dtype = np.result_type(np.result_type(real, imag), np.complex64)
        return join(np.asarray(real), np.asarray(imag), dtype)


NAMES["complex"] = Complex()


def shifted(x: Any, axis: Any) -> tuple[np.ndarray, np.ndarray]:
    """As in SciPy: less the largest element, if that is finite."""
    top = np.max(x, axis, keepdims=True, initial=-np.inf)
    top = np.where(np.isfinite(top), top, 0)
    return x - top, top


@define
def logsumexp(a: Any, axis: Any = None, keepdims: bool = False) -> np.ndarray:
    rest, top = shifted(np.multiply(a, 1.0), axis)
    total = np.log(np.sum(np.exp(rest), axis, keepdims=True)) + top
    return total if keepdims else np.squeeze(total, axis)


@define
def log_softmax(x: Any, axis: Any = None) -> np.ndarray:
    rest, _ = shifted(real_floats(x), axis)
    return rest - np.log(np.sum(np.exp(rest), axis, keepdims=True))


@define
def softmax(x: Any, axis: Any = None) -> np.ndarray:
    x = real_floats(x)
    powers = np.exp(x - np.max(x, axis, keepdims=True))
    return powers / np.sum(powers, axis, keepdims=True)


@define
def top_k(a: Any, k: int, *, axis: int = -1, mode: str = "largest") -> tuple[np.ndarray, ...]:
    """NaN is the largest, and of equal elements the earlier comes first."""
    length = np.shape(a)[axis]
    if not 0 <= k <= length:
        raise ValueError("k is out of range")
    order = {
        "smallest": np.argsort(a, axis, "stable"),
        "largest": length - 1 - np.flip(np.argsort(np.flip(a, axis), axis, "stable"), axis),
    }[mode]
    indices = np.take(order, np.arange(k), axis)
    return np.take_along_axis(a, indices, axis), indices


def on_a_copy(write: Function) -> Function:
    """NumPy's statements that write to an array are functions that return a new one."""
    def written(a: Any, *args: Any, **keywords: Any) -> np.ndarray:
        a = np.array(a)
        write(a, *args, **keywords)
        return a
    return written


def add_along_axis(arr: np.ndarray, indices: np.ndarray, values: Any, axis: int) -> None:
    everywhere = list(np.indices(arr.shape, sparse=True))
    everywhere[axis] = indices
    np.add.at(arr, tuple(everywhere), values)


NAMES["set_slice"] = NAMES["set_index"] = on_a_copy(np.ndarray.__setitem__)
NAMES["put"] = on_a_copy(np.put)
NAMES["put_along_axis"] = on_a_copy(np.put_along_axis)
NAMES["add_along_axis"] = on_a_copy(add_along_axis)
NAMES["add_at"] = on_a_copy(np.add.at)

WIDE_NAMES: dict[str, Any] = {
    "float32": np.longdouble,
    "float64": np.longdouble,
    "complex64": np.clongdouble,
    "complex128": np.clongdouble,
    # NumPy's own refuses long doubles.
    "bincount": lambda x, weights: NAMES["add_at"](np.zeros(max(x) + 1, np.longdouble), x, weights),
}


def evaluate(expression: str, arrays: dict[str, np.ndarray]) -> np.ndarray:
    with np.errstate(all="ignore"):
        result = np.asarray(eval(expression, {**NAMES, **arrays}))
    return result.astype(result.dtype.newbyteorder("="), copy=False)


def evaluate_widely(expression: str, arrays: dict[str, np.ndarray]) -> np.ndarray:
    """With long doubles for all floats, which comes closer to the true value than either side."""
    wide = {name: a.astype(np.result_type(a, np.longdouble)) if a.dtype.kind in "fc" else a
            for name, a in arrays.items()}
    return evaluate(expression, {**WIDE_NAMES, **wide})
