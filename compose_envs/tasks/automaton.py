"""What a task string and a reward machine have in common: both are automata that read the goals of each step."""

from typing import NamedTuple

STEPS_WITHOUT_LIMIT = 10_000  # the length that we assume for an episode, where nothing limits it

State = int | str


class Step(NamedTuple):
    """What one step does to a task."""

    progress: int
    completes: bool = False  # it finishes a task string, or a round of one
    fails: bool = False  # it visits a goal that a task string had to avoid, and so loses the task
    own_reward: float | None = None  # a machine's, which takes the place of the env's rewards

    def reward(self, step: float, success: float, failure: float) -> float:
        if self.own_reward is not None:
            return self.own_reward
        return step + success * self.completes + failure * self.fails


class Edge(NamedTuple):
    source: State
    target: State
    formula: str
    reward: float

    @property
    def effect(self) -> tuple[State, float]:
        return self.target, self.reward
