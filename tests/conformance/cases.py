"""Reads the lists in cases/, whose notation README.md describes, and draws samples from them."""

import itertools
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).resolve().parent / "cases"

SIGNED = ["int8", "int16", "int32", "int64"]
UNSIGNED = ["uint8", "uint16", "uint32", "uint64"]
FLOATS = ["float16", "float32", "float64"]
COMPLEX = ["complex64", "complex128"]
TYPES = ["bool", *SIGNED, *UNSIGNED, *FLOATS, *COMPLEX]

SETS = {
    "ALL": TYPES,
    "OTHER": TYPES,
    "REAL": ["bool", *SIGNED, *UNSIGNED, *FLOATS],
    "WHOLE": ["bool", *SIGNED, *UNSIGNED],
    "INT": SIGNED + UNSIGNED,
    "FLOAT": FLOATS,
    "COMPLEX": COMPLEX,
    "INEXACT": FLOATS + COMPLEX,
    # One type of each kind, and of each size.
    "SOME": ["bool", "int16", "uint64", "float32", "complex128"],
    # Of a matrix: transposed, reversed, offset with steps, and with a new axis that is dropped.
    "VIEW": [".T", "[::-1, ::-1]", "[1::2, 2::3]", "[:, None, 1:][:, 0]"],
}

RULE = re.compile(r"\[(?:(?P<kind>exact|either zero|printed|refused)"
                  r"|(?P<ulp>[\d.]+) ulp(?: of (?P<scale>.+))?|departure: (?P<title>.+))\]")
CHOICE = re.compile(r"\$[A-Z]+|\{[^{}]*\}")


@dataclass(frozen=True)
class Rule:
    """How the cases under a heading are judged."""

    kind: str
    ulp: float = 0
    scale: str | None = None
    title: str | None = None


@dataclass(frozen=True)
class Case:
    expression: str
    rule: Rule
    line: str  # as file:number
    instead: str | None = None  # for a departure, what gpuarr gives


def options(choice: str) -> list[str]:
    if choice.startswith("$"):
        return SETS[choice[1:]]
    return [option.strip() for option in choice[1:-1].split(";" if ";" in choice else None)]


def expand(template: str) -> Iterator[str]:
    """Every combination of the choices. Those that are spelt alike go together."""
    choices = list(dict.fromkeys(CHOICE.findall(template)))
    for picks in itertools.product(*map(options, choices)):
        picked = dict(zip(choices, picks))
        yield CHOICE.sub(lambda choice: picked[choice[0]], template)


def read(path: Path) -> Iterator[Case]:
    rule = Rule("exact")
    for number, text in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if heading := RULE.fullmatch(text):
            kind = heading["kind"] or ("ulp" if heading["ulp"] else "departure")
            rule = Rule(kind, float(heading["ulp"] or 0), heading["scale"], heading["title"])
        elif text and not text.startswith("#"):
            for expanded in expand(text):
                expression, _, instead = expanded.partition(" => ")
                yield Case(expression.strip(), rule, f"{path.name}:{number}", instead or None)


def load(recent: bool) -> list[Case]:
    """Each expression once. A departure takes the place of the same expression in another list."""
    cases: dict[str, Case] = {}
    for path in sorted(FOLDER.glob("*.txt")):
        if path.stem == "recent" and not recent:
            continue
        for case in read(path):
            if case.instead or case.expression not in cases:
                cases[case.expression] = case
    return list(cases.values())


def by_line(cases: list[Case]) -> dict[str, list[Case]]:
    lines: dict[str, list[Case]] = {}
    for case in cases:
        lines.setdefault(case.line, []).append(case)
    return lines


def shuffled(cases: list[Case], seed: int) -> list[Case]:
    """A case of every line, then another of each, and so on: any beginning is a broad sample."""
    chance = random.Random(seed)
    lines = [chance.sample(line, len(line)) for line in by_line(cases).values()]
    chance.shuffle(lines)
    return [case for turn in itertools.zip_longest(*lines) for case in turn if case]
