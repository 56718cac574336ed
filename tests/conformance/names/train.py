"""The losses, as PyTorch defines them."""

from typing import Any

import numpy as np
import scipy.special


def loss_type(*operands: Any) -> np.dtype:
    dtype = np.result_type(*operands)
    if dtype.kind == "c":
        raise TypeError("a loss takes real numbers")
    return np.promote_types(dtype, np.float32 if dtype.kind == "f" else np.float64)


def mean_squared_error(predictions: Any, targets: Any) -> Any:
    if np.ndim(predictions) and np.ndim(targets) and np.shape(predictions) != np.shape(targets):
        raise ValueError("the shapes differ")
    dtype = loss_type(predictions, targets)
    return np.mean(np.square(np.asarray(predictions, dtype) - np.asarray(targets, dtype)))


def cross_entropy(logits: Any, labels: Any) -> Any:
    logits, labels = np.asarray(logits), np.asarray(labels)
    if labels.dtype.kind not in "biu" or logits.shape[:-1] != labels.shape or not logits.ndim:
        raise ValueError("each row of logits needs an integer")
    if np.any(labels < 0) or np.any(labels >= logits.shape[-1]):
        raise ValueError("a label is out of range")
    logs = scipy.special.log_softmax(logits.astype(loss_type(logits)), axis=-1)
    return 0 - np.mean(np.take_along_axis(logs, labels.astype(int)[..., None], -1))


NAMES: dict[str, Any] = {"mean_squared_error": mean_squared_error, "cross_entropy": cross_entropy}
