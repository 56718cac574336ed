#!/usr/bin/env python3
"""Draws the ratios in results of `run.py --json`: a bar for each, and a mark at its target.

  chart.py RESULTS.json... >speed.svg
"""

import json
import math
import sys
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any, Iterator

LEFT, PLOT, RIGHT = 250, 440, 60  # widths: of the labels, the bars, and the room for figures
LINE = 15
TICKS = (0.25, 0.5, 1, 2, 4, 8, 16, 32, 64, 128)
INK, GRID, MET, MISSED = "#222", "#ddd", "#4878a8", "#d1603d"


@dataclass(frozen=True)
class Bar:
    label: str
    ratio: float
    target: float


def bars_of(results: list[dict[str, Any]]) -> list[Bar]:
    """The lines that have a target, but for the cliffs, which are too many."""
    return [Bar(f"{result['row']} against {line['peer']}", line["figure"], line["target"])
            for result in results if not result["row"].startswith("C.")
            for line in result["lines"]
            if line["unit"] == "ratio" and None not in (line["figure"], line["target"])]


def machine_of(document: dict[str, Any]) -> str:
    host, *devices = document["devices"]
    gpus = [device["name"] for device in devices if device["type"] == "gpu"]
    return str(gpus[0] if gpus else f"{host['name']}, {host['compute_units']} cores")


def x_of(ratio: float) -> float:
    """On a logarithmic scale. A bar past its end stops there."""
    share = math.log(ratio / TICKS[0]) / math.log(TICKS[-1] / TICKS[0])
    return round(LEFT + PLOT * min(max(share, 0), 1), 1)


def text(x: float, y: float, words: str, anchor: str = "start", weight: str = "normal") -> str:
    return (f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}" font-weight="{weight}">'
            f"{escape(words)}</text>")


def upright(x: float, top: float, bottom: float, colour: str) -> str:
    return f'<path d="M{x:g} {top:g}V{bottom:g}" stroke="{colour}"/>'


def panel(title: str, bars: list[Bar], top: int) -> Iterator[str]:
    first = top + 2 * LINE
    yield text(10, top + LINE, title, weight="bold")
    for tick in TICKS:
        yield upright(x_of(tick), first - 4, first + LINE * len(bars), GRID)
        yield text(x_of(tick), first - 8, f"{tick:g}×", "middle")
    for y, bar in zip(range(first, first + LINE * len(bars), LINE), bars):
        left, right = sorted((x_of(1), x_of(bar.ratio)))
        yield text(LEFT - 8, y + 11, bar.label, "end")
        yield (f'<rect x="{left:g}" y="{y + 2}" width="{max(right - left, 1):.1f}" height="11" '
               f'fill="{MET if bar.ratio >= bar.target else MISSED}"/>')
        yield upright(x_of(bar.target), y, y + LINE, INK)
        yield text(max(right, x_of(bar.target)) + 5, y + 11, f"{bar.ratio:.3g}")


def draw(documents: list[dict[str, Any]]) -> str:
    parts = [text(10, LINE, "Speed against each peer. A mark is the target, and orange a miss.")]
    top = LINE + 5
    for document in documents:
        bars = bars_of(document["results"])
        parts += panel(machine_of(document), bars, top)
        top += LINE * (len(bars) + 3)
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{LEFT + PLOT + RIGHT}" height="{top}" '
        f'font-family="sans-serif" font-size="11" fill="{INK}">',
        '<rect width="100%" height="100%" fill="white"/>', *parts, "</svg>\n"])


def main(paths: list[str]) -> None:
    if not paths or paths[0].startswith("-"):
        sys.exit(__doc__)
    try:
        chart = draw([json.loads(Path(path).read_bytes()) for path in paths])
    except OSError as error:
        sys.exit(f"chart.py: {error}")
    except (ValueError, KeyError, TypeError) as error:
        sys.exit(f"chart.py: these are not all results of run.py --json: {error!r}")
    sys.stdout.buffer.write(chart.encode())


if __name__ == "__main__":
    main(sys.argv[1:])
