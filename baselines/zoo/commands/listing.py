"""`list`: the names that the other commands take, in groups."""

from collections.abc import Iterable, Iterator, Sequence

import gymnasium as gym
from rich.table import Table

from baselines.catalogue import ALGORITHMS
from baselines.zoo.config import yaml_files

Row = Sequence[str]


def _table(title: str, rows: Iterable[Row]) -> Table:
    table = Table(box=None, show_header=False, padding=(0, 0, 0, 2))
    table.title, table.title_justify, table.title_style, table.min_width = title, "left", "bold", len(title)
    table.add_column(no_wrap=True)
    for row in rows:
        table.add_row(*row)
    return table


def _grouped(kind: str, rows: Iterable[tuple[str, Row]]) -> Iterator[Table]:
    groups: dict[str, list[Row]] = {}
    for group, row in rows:
        groups.setdefault(group, []).append(row)
    return (_table(f"{kind} {group}", members) for group, members in groups.items())


def _envs() -> Iterator[tuple[str, Row]]:
    for name, spec in gym.registry.items():
        if name.startswith("Compose/"):
            yield "with macros or options" if spec.additional_wrappers else "with one-step actions", [name]


def _algorithms() -> Iterator[tuple[str, Row]]:
    for name, algorithm in ALGORITHMS.items():
        yield algorithm.topic, [name, "neural" if algorithm.is_neural else "tabular", algorithm.summary]


def _shipped(folder: str) -> list[tuple[str, Row]]:
    with_tables: list[tuple[str, Row]] = []
    with_networks: list[tuple[str, Row]] = []
    for name, path in yaml_files.shipped(folder).items():
        row = [name, yaml_files.title_of(path)]
        if any(ALGORITHMS[algo].is_neural for algo in yaml_files.algos_of(path)):
            with_networks.append(("with neural agents", row))
        else:
            with_tables.append(("with tabular agents", row))
    return with_tables + with_networks


def tables() -> Iterator[Table]:
    yield from _grouped("Envs", _envs())
    yield from _grouped("Algorithms", _algorithms())
    yield from _grouped("Experiments", _shipped("experiments"))
    yield from _grouped("Suites", _shipped("suites"))
