"""Inputs: how they are described, and their random elements."""

import functools
import math
import re
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np

Array = Any  # NumPy's, or a peer's

TYPES = {"bool": "bool", "i8": "int8", "i16": "int16", "i32": "int32", "i64": "int64",
         "u8": "uint8", "f16": "float16", "f32": "float32", "f64": "float64", "c64": "complex64",
         "c128": "complex128"}
MAX_SIZE = 2**40
CHUNK = 2**22  # elements from one generator, so that the values do not depend on the threads

# Both signs, but a mean away from 0: a sum that cancels has no relative error to speak of.
FLOAT_RANGE = (-1.0, 2.0)
INTEGER_RANGE = (-50.0, 100.0)


@dataclass(frozen=True)
class Input:
    """An array whose elements are uniform from `low` up to `high`."""

    shape: tuple[int, ...]
    dtype: str = "float32"
    low: float = FLOAT_RANGE[0]
    high: float = FLOAT_RANGE[1]

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * int(np.dtype(self.dtype).itemsize)

    def __str__(self) -> str:
        shape = "x".join(map(format_extent, self.shape)) or "()"
        return shape if self.dtype == "float32" else f"{shape}:{self.dtype}"


Inputs = dict[str, Input]


def format_extent(extent: int) -> str:
    if extent >= 2**20 and extent.bit_count() == 1:
        return f"2^{extent.bit_length() - 1}"
    return str(extent)


def describe(inputs: Inputs) -> str:
    """The distinct shapes and types."""
    return " ".join(dict.fromkeys(map(str, inputs.values())))


def parse_extent(text: str) -> int:
    power = re.fullmatch(r"(\d+)(?:\^|\*\*)(\d\d?)", text)
    try:
        value = int(power[1]) ** int(power[2]) if power else float(text)
    except ValueError:
        value = math.nan
    if not 1 <= value <= MAX_SIZE or value != int(value):
        raise ValueError(f"'{text}' is not an extent from 1 to 2^40, such as 4096, 1e6 or 2^24")
    return int(value)


def parse_range(text: str) -> tuple[float, float]:
    try:
        low, high = map(float, text.split(".."))
    except ValueError:
        raise ValueError(f"'{text}' is neither a type ({', '.join(TYPES)}) "
                         "nor a range such as 0.5..2") from None
    if not -math.inf < low < high < math.inf:
        raise ValueError(f"the range {text} must be finite and go upwards")
    return low, high


def parse_input(text: str) -> Input:
    """Reads SHAPE[:TYPE][:LOW..HIGH], such as 2^24x8:f64:0.5..2."""
    extents, *options = (part.strip() for part in text.lower().split(":"))
    shape = () if extents == "()" else tuple(
        parse_extent(extent.strip()) for extent in re.split("[x×]", extents))
    if math.prod(shape) > MAX_SIZE:
        raise ValueError(f"{extents} is more than 2^40 elements")

    dtype, bounds = "float32", None
    for option in options:
        if option in TYPES or option in TYPES.values():
            dtype = TYPES.get(option, option)
        else:
            bounds = parse_range(option)
    return Input(shape, dtype, *(bounds or (INTEGER_RANGE if "int" in dtype else FLOAT_RANGE)))


def parse_cases(words: list[str]) -> list[Inputs]:
    """Reads words such as a,b=1e6. With lists, as in a=1e3,1e6, case i has each input's item i."""
    lists: dict[str, list[Input]] = {}
    for word in words:
        names, _, items = word.partition("=")
        for name in map(str.strip, names.split(",")):
            if not name.isidentifier() or name in lists:
                raise ValueError(f"'{name}' in {word} is not a name, or is given twice")
            lists[name] = [parse_input(item) for item in items.split(",")]

    count = max(map(len, lists.values()), default=1)
    if any(len(items) not in (1, count) for items in lists.values()):
        raise ValueError(f"each input takes one shape or, like the longest list, {count}")
    return [{name: items[i % len(items)] for name, items in lists.items()} for i in range(count)]


def parse_inputs(text: str) -> Inputs:
    """Reads one case from words between spaces."""
    (case,) = parse_cases(text.split())
    return case


@functools.lru_cache(maxsize=5)
def generate(name: str, spec: Input) -> Array:
    """The same elements for the same name, in every run. Callers share them, and must not write."""
    data = np.empty(math.prod(spec.shape), spec.dtype)

    def fill(start: int) -> None:
        chunk = data[start:start + CHUNK]
        random = np.random.default_rng([zlib.crc32(name.encode()), start])
        if spec.dtype == "bool":
            chunk[:] = random.random(chunk.size) < 0.5
        elif "int" in spec.dtype:
            chunk[:] = random.integers(math.ceil(spec.low), math.ceil(spec.high), chunk.size)
        elif spec.dtype == "float16":
            chunk[:] = random.uniform(spec.low, spec.high, chunk.size)
        else:
            chunk = chunk.view(chunk.real.dtype)
            random.random(out=chunk, dtype=chunk.dtype)
            chunk *= spec.high - spec.low
            chunk += spec.low

    with ThreadPoolExecutor() as threads:
        list(threads.map(fill, range(0, data.size, CHUNK)))
    return data.reshape(spec.shape)
