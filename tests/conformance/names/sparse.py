"""Definitions."""

from typing import Any

NAMES: dict[str, Any] = {}
