"""An edge of a reward machine."""

from typing import NamedTuple

State = int | str


class Edge(NamedTuple):
    source: State
    target: State
    formula: str
    reward: float

    @property
    def effect(self) -> tuple[State, float]:
        return self.target, self.reward
