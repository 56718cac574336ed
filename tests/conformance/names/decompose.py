"""numpy.linalg, made to take long doubles, and to give vectors the signs that gpuarr's have."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

Function = Callable[..., Any]


def is_for_the_host(expression: str) -> bool:
    """Whether a device may refuse the expression."""
    return bool(re.search(r"\b(det|slogdet|qr|eigh|eigvalsh|lstsq)\(", expression)
                or re.search(r"\b(svd|svdvals|solve|inv|cholesky)\(.*complex", expression))


def in_doubles(function: Function) -> Function:
    def narrowed(a: Any) -> Any:
        if isinstance(a, np.ndarray) and a.dtype in (np.longdouble, np.clongdouble):
            return a.astype(complex if a.dtype.kind == "c" else float)
        return a

    return lambda *args, **keywords: function(*map(narrowed, args), **keywords)


def signs(rows: np.ndarray) -> np.ndarray:
    """Of the first element in each row that has 99% of the largest magnitude, as a column."""
    if rows.size == 0:
        return np.ones((*rows.shape[:-1], 1), rows.dtype)
    is_large = abs(rows) >= 0.99 * abs(rows).max(-1, keepdims=True)
    return np.sign(np.take_along_axis(rows, is_large.argmax(-1, keepdims=True), -1))


def svd(a: Any, full_matrices: bool = True, compute_uv: bool = True) -> Any:
    if not compute_uv:
        return np.linalg.svdvals(a)
    u, s, vh = np.linalg.svd(a, full_matrices)
    if u.shape[-1] != vh.shape[-2]:
        return u, s, vh
    return u * signs(vh).mT, s, vh / signs(vh) + 0


def eigh(a: Any, UPLO: Any = "L") -> tuple[np.ndarray, np.ndarray]:
    values, vectors = np.linalg.eigh(a, UPLO)
    return values, vectors / signs(vectors.mT).mT + 0


PLAIN = ["svdvals", "solve", "inv", "cholesky", "det", "slogdet", "qr", "eigvalsh", "lstsq"]
NAMES: dict[str, Any] = {name: in_doubles(getattr(np.linalg, name)) for name in PLAIN}
NAMES |= {"svd": in_doubles(svd), "eigh": in_doubles(eigh)}
