"""Sparse matrices are SciPy's."""

from typing import Any

import numpy as np


def csr_array(*args: Any, **keywords: Any) -> Any:
    """gpuarr's entries are always in order, and merged."""
    from scipy import sparse  # only the cases that need it pay for the import
    matrix = sparse.csr_array(*args, **keywords, copy=True)
    matrix.check_format()
    matrix.sum_duplicates()
    return matrix


def toarray(a: Any) -> np.ndarray:
    return np.asarray(a.toarray() if hasattr(a, "toarray") else a)


NAMES: dict[str, Any] = {"csr_array": csr_array, "toarray": toarray}
