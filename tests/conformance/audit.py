"""Checks the lists themselves: that they leave nothing out, and that the manual agrees."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import arrays
from cases import Case, by_line
from judge import answer

ROOT = Path(__file__).resolve().parents[2]
TABLES = ROOT / "lib/expr/functions"


def functions_in(source: Path) -> list[str]:
    tables = re.findall(r"^const gpuarr_function .*?^};", source.read_text(encoding="utf-8"),
                        re.MULTILINE | re.DOTALL)
    return re.findall(r'\{\s*(?:\.name = )?"(\w+)"', "".join(tables))


def first_column(page: Path, heading: str) -> list[str]:
    """Of the tables that have that heading over it."""
    tables = re.findall(rf"^\| {heading} \|.*\n.*\n((?:\|.*\n)+)", page.read_text(encoding="utf-8"),
                        re.MULTILINE)
    return re.findall(r"^\| (.*?) \|", "".join(tables), re.MULTILINE)


def is_accepted(case: Case, seed: int) -> bool:
    inputs = arrays.inputs_of(case.expression, seed)
    return not isinstance(answer(case.expression, inputs), Exception)


def omissions(cases: list[Case], seed: int) -> Iterator[str]:
    compared = [case for case in cases if case.rule.kind not in ("refused", "departure")]

    # Otherwise a slip that both sides refuse would pass.
    for line, its_cases in by_line(compared).items():
        if not any(is_accepted(case, seed) for case in its_cases):
            yield f"NumPy refuses every case of {line}"

    built = Counter(name for source in TABLES.glob("*.c") for name in functions_in(source))
    yield from (f"one row for {name} hides another" for name, rows in built.items() if rows > 1)
    if not built:
        yield f"there are no functions in {TABLES}"
    described = {name for page in ROOT.glob("doc/*.md") for cell in first_column(page, "functions")
                 for name in re.findall(r"`(\w+)`", cell)}
    # NumPy's generators give other numbers.
    for name in sorted(described.union(built).difference(functions_in(TABLES / "random.c"))):
        call = re.compile(rf"\b{name}\(")
        if not any(f"{name}(" in case.expression and call.search(case.expression)
                   and is_accepted(case, seed) for case in compared):
            yield f"no case compares {name}"

    listed = set(first_column(ROOT / "doc/numpy.md", "case"))
    checked = {case.rule.title for case in cases if case.rule.title}
    yield from (f"no case checks the departure: {title}" for title in sorted(listed - checked))
    yield from (f"doc/numpy.md lacks the departure: {title}" for title in sorted(checked - listed))
