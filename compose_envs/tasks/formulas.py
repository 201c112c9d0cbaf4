"""The labels on a reward machine's edges: formulas in disjunctive normal form, such as `a&!n | b`."""

from collections.abc import Mapping, Set
from typing import NamedTuple

MAX_CHARACTERS = 10_000


class Clause(NamedTuple):
    """It holds if all of `needed` hold, and none of `excluded`."""

    needed: frozenset[str] = frozenset()
    excluded: frozenset[str] = frozenset()

    def holds(self, visited: Set[str]) -> bool:
        return self.needed <= visited and self.excluded.isdisjoint(visited)

    def can_hold_with(self, other: "Clause") -> bool:
        return self.needed.isdisjoint(other.excluded) and self.excluded.isdisjoint(other.needed)

    def renamed(self, names: Mapping[str, str]) -> "Clause":
        needed, excluded = (frozenset(names.get(name, name) for name in part) for part in self)
        return Clause(needed, excluded)

    def __str__(self) -> str:
        return "&".join([*sorted(self.needed), *(f"!{name}" for name in sorted(self.excluded))]) or "True"


def spell(clauses: list[Clause]) -> str:
    return " | ".join(map(str, clauses)) or "False"


def parse(formula: str) -> list[Clause]:
    """Return the clauses that can hold."""
    if not isinstance(formula, str):
        raise ValueError(f"A formula is a string such as 'a&!n', not {formula!r}.")
    if len(formula) > MAX_CHARACTERS:
        raise ValueError(f"A formula may have {MAX_CHARACTERS:,} characters, and this has {len(formula):,}.")
    if "(" in formula or ")" in formula:
        raise ValueError(f"The formula {formula[:80]!r} has parentheses. Multiply them out, as in 'a&b | a&c'.")
    clauses = (_parse_clause(text, formula) for text in formula.split("|"))
    return [clause for clause in clauses if clause is not None and clause.can_hold_with(clause)]


def _parse_clause(text: str, formula: str) -> Clause | None:
    """Return None if the clause has a constant that is false."""
    needed, excluded, is_false = set(), set(), False
    for literal in map(str.strip, text.split("&")):
        is_negated = literal.startswith("!")
        name = literal.removeprefix("!").strip()
        if not name.isidentifier():
            raise ValueError(
                f"In the formula {formula[:80]!r}, {literal[:80]!r} is not a proposition. Join names with a single & "
                "or |, and negate one with !."
            )
        if name.lower() in ("true", "false"):
            is_false |= (name.lower() == "true") == is_negated
        elif is_negated:
            excluded.add(name)
        else:
            needed.add(name)
    return None if is_false else Clause(frozenset(needed), frozenset(excluded))
