"""Rows that are made from the command line, or from a file of command lines."""

import ast
import re
import shlex
from pathlib import Path

from compare import C_PEERS, Comparison
from inputs import Inputs, parse_cases
from peers import PEERS

DEFAULT_PEERS = {"gpu": ["torch"], "cpu": ["numpy"], "host": ["numpy", "numexpr"],
                 "auto": ["numpy"]}

Case = tuple[str, Inputs]


def names_in(text: str) -> set[str]:
    try:
        tree = ast.parse(text, mode="eval")
    except SyntaxError as error:
        raise ValueError(f"'{text}' is not an expression: {error.msg}") from None
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def parse_words(words: list[str]) -> list[Case]:
    """Pairs every expression among the words with every case of the inputs among them."""
    bindings = [word for word in words if re.match(r"[\w, ]+=[^=]", word)]
    texts = [word.strip() for word in words if word not in bindings]
    if words and not texts:
        raise ValueError(f"there is no expression for {' '.join(bindings)}")
    return [(text, {name: spec for name, spec in inputs.items() if name in names_in(text)})
            for inputs in parse_cases(bindings) for text in texts]


def parse_file(path: str) -> list[Case]:
    cases = []
    for number, line in enumerate(Path(path).read_text("utf-8-sig").splitlines(), 1):
        try:
            cases += parse_words(shlex.split(line, comments=True))
        except ValueError as error:
            raise ValueError(f"{path}:{number}: {error}") from None
    return cases


def check_peers(peers: list[str]) -> None:
    for peer in peers:
        if peer not in PEERS and peer not in C_PEERS:
            raise ValueError(f"there is no peer {peer}, only {', '.join([*PEERS, *C_PEERS])}")


def make_rows(cases: list[Case], place: str, peers: list[str]) -> list[Comparison]:
    return [Comparison(str(number), place, text, inputs,
                       dict.fromkeys(peers or DEFAULT_PEERS[place]))
            for number, (text, inputs) in enumerate(cases, 1)]


def cliff_rows(place: str, peer: str) -> list[Comparison]:
    """None of this work should run at under half the peer's speed."""
    cases = parse_file(str(Path(__file__).with_name("cliffs.txt")))
    return [Comparison(f"C.{place}.{number}", place, text, inputs, {peer: 0.5})
            for number, (text, inputs) in enumerate(cases, 1)]
