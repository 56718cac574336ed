"""Loads the library at the path given with ctypes, uses it and unloads it, three times over."""
import ctypes
import sys
from concurrent.futures import ThreadPoolExecutor
from ctypes import POINTER, byref, c_char_p, c_double, c_int64, c_void_p

SIGNATURES: dict[str, tuple] = {  # the result, and then the arguments
    "gpuarr_default_context": (c_void_p,),
    "gpuarr_configure": (ctypes.c_int, c_void_p, c_char_p, c_char_p),
    "gpuarr_counter": (c_int64, c_void_p, c_char_p),
    "gpuarr_expr": (c_void_p, c_void_p, c_char_p, ctypes.c_int, c_void_p, c_void_p),
    "gpuarr_item": (ctypes.c_int, c_void_p, POINTER(c_double)),
    "gpuarr_free": (None, c_void_p),
    "gpuarr_last_error": (c_char_p,),
}


def load(path: str) -> ctypes.CDLL:
    library = ctypes.CDLL(path)
    for name, (result, *arguments) in SIGNATURES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


def unload(library: ctypes.CDLL) -> None:
    assert ctypes.CDLL(None).dlclose(c_void_p(library._handle)) == 0


def use(library: ctypes.CDLL, policy: bytes) -> None:
    """Does enough work to start the library's threads, and leaves an error for this one."""
    ctx = library.gpuarr_default_context()
    assert library.gpuarr_configure(ctx, b"policy", policy) == 0, library.gpuarr_last_error()
    launches = library.gpuarr_counter(ctx, policy + b"_launches")

    total = library.gpuarr_expr(ctx, b"sum(arange(4000000))", 0, None, None)
    value = c_double()
    assert library.gpuarr_item(total, byref(value)) == 0, library.gpuarr_last_error()
    library.gpuarr_free(total)
    assert value.value == 4000000 * 3999999 / 2, value
    assert library.gpuarr_counter(ctx, policy + b"_launches") > launches

    assert library.gpuarr_expr(ctx, b"ones(2) + ones(3)", 0, None, None) is None
    assert b"broadcast" in library.gpuarr_last_error()


def main() -> None:
    for policy in (b"host", b"device", b"host"):
        # The thread outlives the library, which may have left it something to run as it ends.
        with ThreadPoolExecutor(1) as thread:
            library = load(sys.argv[1])
            thread.submit(use, library, policy).result()
            unload(library)


if __name__ == "__main__":
    main()
