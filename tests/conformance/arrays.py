"""The input arrays. A name such as float32_ties gives the type and the kind of values."""

import re
import zlib
from collections.abc import Callable
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from cases import TYPES

Chance: TypeAlias = np.random.Generator
Maker = Callable[[Chance, np.dtype], np.ndarray]


def join(real: np.ndarray, imag: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """Unlike real + 1j * imag, it keeps infinities and the signs of zeros."""
    result = np.empty(np.broadcast_shapes(real.shape, imag.shape), dtype)
    result.real, result.imag = real, imag
    return result


def drawn(shape: tuple[int, ...], limit: float, whole: bool = False) -> Maker:
    """Uniform values from -limit, or from 0 if the type has no sign, to limit."""
    def make(chance: Chance, dtype: np.dtype) -> np.ndarray:
        if dtype.kind == "b":
            return np.asarray(chance.random(shape) < 0.5)
        values = chance.uniform(0 if dtype.kind == "u" else -limit, limit, (2, *shape))
        if whole or dtype.kind in "iu":
            values = np.rint(values) + 0.0
        if dtype.kind == "c":
            return join(values[0], values[1], dtype)
        return np.array(values[0], dtype)
    return make


def edge(chance: Chance, dtype: np.dtype) -> np.ndarray:
    """The values at which operations go wrong. They are the same for every seed."""
    if dtype.kind == "b":
        return np.array([False, True, True, False])
    if dtype.kind in "iu":
        least, most, bits = np.iinfo(dtype).min, np.iinfo(dtype).max, np.iinfo(dtype).bits
        whole = [3, 0, most, 1, -1, least, 2, -2, 7, -7, bits - 1, bits, 100, most - 1, least + 1,
                 most // 2 + 1, 2**11 + 1, 2**24 + 1, 2**53 + 1, -2**53 - 1]
        return np.array([value for value in whole if least <= value <= most], dtype)
    if dtype.kind == "c":
        parts = np.array([2, 0.0, -0.0, 1, -1, -0.5, np.inf, -np.inf, np.nan])
        return join(parts[:, None], parts, dtype).ravel()
    info = np.finfo(dtype)
    sizes = [3, 0, 1, np.inf, 0.5, np.nan, 1.5, 2, 2.5, 0.1, 7, 100, info.max, info.tiny,
             info.smallest_subnormal, info.eps, 1 + info.eps, 1 - info.epsneg, 0.5 - info.eps / 4,
             1 / info.eps + 1, np.log(info.max), np.sqrt(info.max) * 2, np.pi / 2]
    return np.array([sign * float(size) for size in sizes for sign in (1, -1)], dtype)


def spread(chance: Chance, dtype: np.dtype) -> np.ndarray:
    """1,000 finite values from the type's whole range, with every exponent as likely."""
    if dtype.kind == "b":
        return chance.random(1000) < 0.5
    if dtype.kind == "c":
        part = np.finfo(dtype).dtype
        return join(spread(chance, part), spread(chance, part), dtype)
    values = np.frombuffer(chance.bytes(2000 * dtype.itemsize), dtype)
    return values[np.isfinite(values)][:1000]


def gaps(chance: Chance, dtype: np.dtype) -> np.ndarray:
    """6 by 9 with NaN in row 1, in column 2 and here and there below row 0."""
    values = drawn((6, 9), 9)(chance, dtype)
    if dtype.kind in "fc":
        values[1:][chance.random((5, 9)) < 0.2] = -np.nan
        values[1] = values[:, 2] = np.nan
    return values


def changed(make: Maker, change: Callable[[np.ndarray], np.ndarray]) -> Maker:
    return lambda chance, dtype: change(make(chance, dtype))


KINDS: dict[str, Maker] = {
    "0d": drawn((), 9),
    "v": drawn((37,), 9),
    "w": drawn((37,), 9),
    "m": drawn((7, 9), 9),
    "n": drawn((7, 9), 9),
    "cube": drawn((4, 5, 6), 9),
    "empty": drawn((0,), 9),
    "hollow": drawn((3, 0, 2), 9),
    "unit": drawn((300,), 1),
    "ties": drawn((8, 25), 3, whole=True),
    # Past one work-group, one block and one thread's share, and no multiple of any.
    "long": drawn((300_007,), 100),
    "big": drawn((263, 1031), 100),
    "edge": edge,
    "spread": spread,
    "gaps": gaps,
    "fortran": changed(drawn((4, 5, 6), 9), np.asfortranarray),
    "swapped": changed(drawn((7, 9), 9), lambda a: a.astype(a.dtype.newbyteorder())),
}

NAME = re.compile(rf"\b(?:{'|'.join(TYPES)})_(?:{'|'.join(KINDS)})\b")


@lru_cache(maxsize=None)
def named(name: str, seed: int) -> np.ndarray:
    """It is read-only, and depends on nothing but the name and the seed."""
    dtype, kind = name.split("_")
    array = KINDS[kind](np.random.default_rng([seed, zlib.crc32(name.encode())]), np.dtype(dtype))
    array.flags.writeable = False
    return array


def inputs_of(expression: str, seed: int) -> dict[str, np.ndarray]:
    return {name: named(name, seed) for name in NAME.findall(expression)}
