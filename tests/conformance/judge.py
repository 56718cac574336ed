"""Decides whether what gpuarr gave for a case is what it should have given."""

import numpy as np

import arrays
from cases import Case, Rule
from command import Reply
from namespace import evaluate, evaluate_widely

Inputs = dict[str, np.ndarray]
# What NumPy raises for bad input. Any other error, such as NameError, is a mistake in the case.
REFUSALS = (TypeError, ValueError, IndexError, ArithmeticError, KeyError, MemoryError)


def identical(got: np.ndarray, expected: np.ndarray, signed_zeros: bool = True) -> np.ndarray:
    """For each element. Any NaN is as good as another."""
    if got.dtype.kind == "c":
        return (identical(got.real, expected.real, signed_zeros)
                & identical(got.imag, expected.imag, signed_zeros))
    same = got == expected
    if got.dtype.kind != "f":
        return same
    if signed_zeros:
        same = same & (np.signbit(got) == np.signbit(expected))
    return same | (np.isnan(got) & np.isnan(expected))


def ulp(size: np.ndarray, dtype: np.dtype) -> np.ndarray:
    info = np.finfo(dtype)
    _, exponent = np.frexp(np.clip(np.nan_to_num(size), info.tiny, info.max))
    return np.ldexp(np.longdouble(info.eps), exponent - 1)


def near(got: np.ndarray, true: np.ndarray, bound: np.ndarray) -> np.ndarray:
    """For each element. Infinity stands for all that is too large for the type."""
    if got.dtype.kind == "c":
        return near(got.real, true.real, bound) & near(got.imag, true.imag, bound)
    past = np.ldexp(np.longdouble(1), np.finfo(got.dtype).maxexp)
    error = abs(np.clip(got.astype(np.longdouble), -past, past) - np.clip(true, -past, past))
    special = ~np.isfinite(true) | ((true == 0) & (got == 0))
    return np.where(special, identical(got, true), error <= bound)


def within_bound(case: Case, inputs: Inputs, got: np.ndarray) -> np.ndarray:
    rule = case.rule
    true = evaluate_widely(case.expression, inputs)
    true = true.astype(np.clongdouble if got.dtype.kind == "c" else np.longdouble)
    size = scale = np.hypot(*(np.where(np.isfinite(x), x, 0) for x in (true.real, true.imag)))
    if rule.scale == "terms":
        sizes = {name: abs(a).astype(a.dtype) for name, a in inputs.items()}
        scale = np.fmax(size, abs(evaluate_widely(case.expression, sizes)))
    elif rule.scale:
        scale = np.fmax(size, abs(evaluate(rule.scale, {})))
    if got.dtype == np.float16:  # computed in float32, and then rounded
        rounding = ulp(size, got.dtype) / 2
        return near(got, true, rule.ulp * ulp(scale, np.dtype("float32")) + rounding)
    return near(got, true, rule.ulp * ulp(scale, got.dtype))


def difference(case: Case, inputs: Inputs, got: np.ndarray, expected: np.ndarray) -> str | None:
    if (got.dtype, got.shape) != (expected.dtype, expected.shape):
        return f"gave {got.dtype} {got.shape}, not {expected.dtype} {expected.shape}"
    with np.errstate(all="ignore"):
        right = np.asarray(identical(got, expected, case.rule.kind != "either zero"))
        if case.rule.kind == "ulp" and got.dtype.kind in "fc" and not right.all():
            right = right | within_bound(case, inputs, got)
    if right.all():
        return None
    wrong = [tuple(map(int, index)) for index in np.argwhere(~right)]
    examples = (f"{got[index]!s}, not {expected[index]!s}, at {list(index)}" for index in wrong[:3])
    return f"{len(wrong)} of {got.size} differ: " + "; ".join(examples)


def answer(expression: str, inputs: Inputs) -> np.ndarray | Exception:
    try:
        return evaluate(expression, inputs)
    except REFUSALS as refusal:
        return refusal


def disagreement(case: Case, inputs: Inputs, reply: Reply,
                 expected: np.ndarray | Exception) -> str | None:
    if reply.status not in (0, 1):
        return f"ended with status {reply.status}: {reply.message}"
    if isinstance(expected, Exception):
        if reply.status == 0:
            return f"was not refused: {expected}"
        if reply.output or not reply.message.startswith("gpuarr: "):
            return "was refused with output, or without a message"
        return reply.message if "unknown function" in reply.message else None
    if reply.status == 1:
        return f"was refused: {reply.message}"
    if case.rule.kind == "printed":
        text = reply.output.decode()
        return None if text == f"{expected!s}\n" else f"printed\n{text}and not\n{expected!s}"
    return difference(case, inputs, reply.array(), expected)


def fault(case: Case, seed: int, reply: Reply) -> str | None:
    """What is wrong with the reply, or with the case. None if nothing is."""
    inputs = arrays.inputs_of(f"{case.expression} {case.instead}", seed)
    expected = answer(case.expression, inputs)
    if case.rule == Rule("refused") and not isinstance(expected, Exception):
        return "NumPy does not refuse it"
    found = disagreement(case, inputs, reply, expected)
    if not case.instead:
        return found
    if not found:
        return "agrees with NumPy, so it is no departure"
    if case.instead == "refused":
        return disagreement(case, inputs, reply, ValueError("it is listed as refused"))
    return disagreement(case, inputs, reply, evaluate(case.instead, inputs))
