"""NumPy has no gradients. tests/test_rules checks them against differences."""

from typing import Any

import numpy as np

NAMES: dict[str, Any] = {"stop_gradient": np.asarray}
