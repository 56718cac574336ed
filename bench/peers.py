"""The peers that Python calls. Each evaluates gpuarr's expressions, given NumPy's names."""

import functools
import importlib
import os
import timeit
from typing import Any, Callable

from inputs import Array, Input, Inputs, generate

Names = dict[str, Any]

versions: dict[str, str] = {}  # of the modules that have been used


class Missing(Exception):
    """A peer is not installed, or has no device."""


def load(name: str) -> Any:
    try:
        module = importlib.import_module(name)
    except ImportError as error:
        raise Missing(f"{name} cannot be imported" if error.name == name else str(error)) from None
    versions[name] = module.__version__
    return module


def look_up(text: str, module: Any, own: Names) -> Names:
    """What the names in an expression mean: `own` first, then the module and its submodules."""
    own = dict(own, slice=slice)
    names = dict(own, __name__=__name__)
    for name in compile(text, "expression", "eval").co_names:
        for source in module.fft, module.linalg, module:
            value = getattr(source, name, source)
            if name not in own and not isinstance(value, type(module)):
                names[name] = value
    return names


def assigned(copy: Array, index: Any, value: Array) -> Array:
    copy[index] = value
    return copy


def numpy_names(text: str, xp: Any) -> Names:
    """For NumPy, or CuPy."""
    def softmax(a: Array, axis: Any = None) -> Array:
        powers = xp.exp(a - a.max(axis, keepdims=True))
        return powers / powers.sum(axis, keepdims=True)

    def added_at(a: Array, indices: Array, values: Array) -> Array:
        copy = a.copy()
        xp.add.at(copy, indices, values)
        return copy

    def convolve2d(a: Array, kernel: Array, mode: str = "full") -> Array:
        prefix = "" if xp.__name__ == "numpy" else "cupyx."
        if mode == "same" and all(extent % 2 for extent in kernel.shape):
            return importlib.import_module(f"{prefix}scipy.ndimage").convolve(a, kernel,
                                                                              mode="constant")
        return importlib.import_module(f"{prefix}scipy.signal").convolve2d(a, kernel, mode)

    return look_up(text, xp, {
        "softmax": softmax,
        "set_slice": lambda a, index, value: assigned(a.copy(), index, value),
        "set_index": lambda a, index, value: assigned(a.copy(), index, value),
        "relu": lambda a: xp.maximum(a, 0),
        "sigmoid": lambda a: 1 / (1 + xp.exp(-a)),
        "astype": lambda a, dtype: a.astype(dtype),
        "argsort": lambda a, axis=-1: xp.argsort(a, axis, kind="stable"),
        "add_at": added_at,
        "convolve2d": convolve2d,
    })


def torch_names(text: str, torch: Any, default_device: str = "cuda") -> Names:
    def moment(function: Any) -> Callable[..., Array]:
        return lambda a, axis=None, keepdims=False, ddof=0: function(
            a, dim=axis, keepdim=keepdims, correction=ddof)

    def extreme(function: Any) -> Callable[..., Array]:
        return lambda a, axis=(), keepdims=False: function(a, dim=axis, keepdim=keepdims)

    def convolve2d(a: Array, kernel: Array, mode: str = "full") -> Array:
        padding = [extent - 1 for extent in kernel.shape] if mode == "full" else mode
        return torch.conv2d(a[None, None], kernel.flip(0, 1)[None, None], padding=padding)[0, 0]

    return look_up(text, torch, {
        "var": moment(torch.var),
        "std": moment(torch.std),
        "min": extreme(torch.amin),
        "max": extreme(torch.amax),
        "minimum": lambda a, b: a.clamp(max=b),
        "maximum": lambda a, b: a.clamp(min=b),
        "argsort": lambda a, axis=-1: a.argsort(dim=axis, stable=True),
        "median": lambda a, axis=None: a.quantile(0.5, axis),
        "take": lambda a, indices, axis=None: (
            a.take(indices) if axis is None else a.index_select(axis, indices)),
        "add_at": lambda a, indices, values: a.index_add(0, indices, values),
        "set_index": lambda a, indices, values: a.index_copy(0, indices, values),
        "histogram": lambda a, bins: (a.histc(bins),),
        "pad": lambda a, width, mode: torch.nn.functional.pad(a[None], (width,) * 4, mode)[0],
        "repeat": lambda a, repeats: a.repeat_interleave(repeats),
        "flip": lambda a, axis: a.flip(axis),
        "roll": lambda a, shift, axis: a.roll(shift, axis),
        "eye": lambda n, dtype: torch.eye(n, dtype=dtype, device=default_device),
        "fft": lambda a, axis=-1: torch.fft.fft(a, dim=axis),
        "svd": torch.linalg.svd,
        "convolve2d": convolve2d,
        "transpose": lambda a, axes=None: a.permute(axes or tuple(reversed(range(a.ndim)))),
        "reshape": lambda a, shape: a.reshape(shape),
        "astype": lambda a, dtype: a.to(dtype),
        "ascontiguousarray": lambda a: a.contiguous(),
        "softmax": lambda a, axis: torch.softmax(a, axis),
        "cumsum": lambda a, axis=None: a.ravel().cumsum(0) if axis is None else a.cumsum(axis),
        "sort": lambda a, axis=-1: a.sort(axis).values,
        "set_slice": lambda a, index, value: assigned(a.clone(), index, value),
    })


def load_torch(on_gpu: bool) -> Any:
    # A pool of compiling processes takes longer to start than the few kernels take to compile.
    os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")
    torch = load("torch")
    if on_gpu and not torch.cuda.is_available():
        raise Missing("PyTorch finds no GPU")
    torch.backends.cudnn.allow_tf32 = False  # as for its matrix products: float32 is float32
    return torch


@functools.lru_cache(maxsize=4)
def tensor(name: str, spec: Input, on_gpu: bool) -> Array:
    return load_torch(on_gpu).as_tensor(generate(name, spec), device="cuda" if on_gpu else "cpu")


class Peer:
    """A contender that runs `code`, and then `wait` if it is given one.

    timeit compiles the code into its loop, so the peer pays for no call of ours.
    """

    def __init__(self, name: str, text: str, code: str, names: Names, wait: Any = None) -> None:
        self.name = name
        self.text = text
        self.code = code
        self.names = dict(names, _wait=wait)

    def sample(self, samples: int, waits: int, calls: int) -> list[float]:
        lines = [f"({self.code})"] * calls + (["_wait()"] if self.names["_wait"] else [])
        return timeit.repeat("\n".join(lines), globals=self.names, repeat=samples, number=waits)

    def result(self) -> Array:
        return eval(self.code, self.names)


def host_arrays(inputs: Inputs) -> Names:
    return {name: generate(name, spec) for name, spec in inputs.items()}


def numpy_peer(text: str, inputs: Inputs, on_gpu: bool) -> Peer:
    return Peer("numpy", text, text, numpy_names(text, load("numpy")) | host_arrays(inputs))


def numexpr_peer(text: str, inputs: Inputs, on_gpu: bool) -> Peer:
    names = {"evaluate": load("numexpr").evaluate, "text": text, "arrays": host_arrays(inputs)}
    return Peer("numexpr", text, "evaluate(text, arrays)", names)


def cupy_peer(text: str, inputs: Inputs, on_gpu: bool) -> Peer:
    cupy = load("cupy")
    arrays = {name: cupy.asarray(array) for name, array in host_arrays(inputs).items()}
    return Peer("cupy", text, text, numpy_names(text, cupy) | arrays,
                cupy.cuda.runtime.deviceSynchronize)


def torch_peer(text: str, inputs: Inputs, on_gpu: bool) -> Peer:
    torch = load_torch(on_gpu)
    tensors = {name: tensor(name, spec, on_gpu) for name, spec in inputs.items()}
    # This spares PyTorch the microseconds in which torch.cuda.synchronize chooses a device.
    wait = torch.cuda.current_stream().synchronize if on_gpu else None
    names = torch_names(text, torch, "cuda" if on_gpu else "cpu")
    return Peer("torch", text, text, names | tensors, wait)


def compiled_peer(text: str, inputs: Inputs, on_gpu: bool) -> Peer:
    eager = torch_peer(text, inputs, on_gpu)
    torch = load_torch(on_gpu)
    arguments = ", ".join(inputs)
    function = eval(f"lambda {arguments}: ({text})", torch_names(text, torch))
    compiled = torch.compile(function, fullgraph=True, dynamic=False)
    return Peer("torch.compile", text, f"_compiled({arguments})",
                dict(eager.names, _compiled=compiled), eager.names["_wait"])


PEERS: dict[str, Callable[[str, Inputs, bool], Peer]] = {
    "numpy": numpy_peer,
    "numexpr": numexpr_peer,
    "cupy": cupy_peer,
    "torch": torch_peer,
    "torch.compile": compiled_peer,
}
