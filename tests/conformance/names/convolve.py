"""SciPy's convolutions, and plain definitions of PyTorch's layers. All of them ignore `method`."""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.signal

Function = Callable[..., Any]


def with_method(function: Function) -> Function:
    def any_way(*args: Any, method: str = "auto", **keywords: Any) -> Any:
        if method not in ("auto", "direct", "fft"):
            raise ValueError(method)
        return function(*args, **keywords)
    return any_way


def pair(value: Any, least: int) -> np.ndarray:
    both = np.broadcast_to(value, 2)
    if both.dtype.kind != "i" or both.min() < least:
        raise ValueError(value)
    return both


def windows(a: np.ndarray, size: np.ndarray, stride: Any, dilation: Any) -> np.ndarray:
    """The last two axes become four: two for the windows, and two for their taps."""
    (down, across), gaps = pair(stride, 1), pair(dilation, 1)
    every = np.lib.stride_tricks.sliding_window_view(a, tuple((size - 1) * gaps + 1), (-2, -1))
    return every[..., ::down, ::across, ::gaps[0], ::gaps[1]]


def padded(a: np.ndarray, before: np.ndarray, after: np.ndarray, value: Any = 0) -> np.ndarray:
    if 0 in a.shape[-2:]:
        raise ValueError("no pixels")
    return np.pad(a, [(0, 0)] * (a.ndim - 2) + list(zip(before, after)), constant_values=value)


def conv2d(input: np.ndarray, weight: np.ndarray, bias: Any = None, stride: Any = 1,
           padding: Any = 0, dilation: Any = 1, groups: int = 1) -> np.ndarray:
    if input.ndim not in (3, 4) or weight.ndim != 4 or input.shape[-3] != weight.shape[1] * groups:
        raise ValueError("the shapes do not fit")
    size = pair(weight.shape[2:], 1)
    if padding == "same" and max(pair(stride, 1)) == 1:
        reach = (size - 1) * pair(dilation, 1)
        before, after = reach // 2, reach - reach // 2
    else:
        before = after = pair(0 if padding == "valid" else padding, 0)
    under = windows(padded(input, before, after), size, stride, dilation)
    dtype = np.result_type(input, weight)
    working = np.float32 if dtype == np.float16 else dtype
    result = np.concatenate([
        np.einsum("...cyxrs,fcrs->...fyx", pixels.astype(working), filters.astype(working))
        for pixels, filters in zip(np.split(under, groups, -5), np.split(weight, groups))
    ], -3).astype(dtype)
    return result if bias is None else result + np.reshape(bias, (len(weight), 1, 1))


def pooled(a: np.ndarray, kernel_size: Any, stride: Any, padding: Any, dilation: Any,
           ceil_mode: bool, inside: Any, outside: Any) -> np.ndarray:
    """The windows, with one value in the padding, and another beyond it."""
    size, margin = pair(kernel_size, 1), pair(padding, 0)
    step = size if stride is None else pair(stride, 1)
    if a.ndim < 2 or any(margin > size // 2):
        raise ValueError("too few axes, or too much padding")
    framed = padded(padded(a, margin, margin, inside), 0 * step, (step - 1) * ceil_mode, outside)
    rows, columns = -(-(a.shape[-2:] + margin) // step) if ceil_mode else (None, None)
    return windows(framed, size, step, dilation)[..., :rows, :columns, :, :]


def max_pool2d(input: np.ndarray, kernel_size: Any, stride: Any = None, padding: Any = 0,
               dilation: Any = 1, ceil_mode: bool = False) -> np.ndarray:
    kind = input.dtype.kind
    least = -np.inf if kind == "f" else False if kind == "b" else np.iinfo(input.dtype).min
    under = pooled(input, kernel_size, stride, padding, dilation, ceil_mode, least, least)
    return np.max(under, (-2, -1))


def avg_pool2d(input: np.ndarray, kernel_size: Any, stride: Any = None, padding: Any = 0,
               ceil_mode: bool = False, count_include_pad: bool = True) -> np.ndarray:
    dtype = input.dtype if input.dtype.kind in "fc" else np.dtype(float)
    wide = input.astype(np.result_type(dtype, np.longdouble))
    geometry = kernel_size, stride, padding, 1, ceil_mode
    sums = pooled(wide, *geometry, 0, 0).sum((-2, -1))
    counts = pooled(np.ones(input.shape), *geometry, count_include_pad, 0).sum((-2, -1))
    return (sums / counts).astype(dtype)


NAMES: dict[str, Any] = {
    "convolve": with_method(np.convolve),
    "correlate": with_method(np.correlate),
    "convolve2d": with_method(scipy.signal.convolve2d),
    "correlate2d": with_method(scipy.signal.correlate2d),
    "conv2d": conv2d,
    "max_pool2d": max_pool2d,
    "avg_pool2d": avg_pool2d,
}
