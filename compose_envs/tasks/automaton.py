"""What a task string and a reward machine have in common: both are automata that read the goals of each step."""

from collections.abc import Set
from typing import NamedTuple, Protocol

STEPS_WITHOUT_LIMIT = 10_000  # the length that we assume for an episode, where nothing limits it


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


class Task(Protocol):
    """Its state is `progress`, an integer of bits. It begins at 0."""

    @property
    def goals(self) -> Set[str]:
        """All that it mentions."""

    @property
    def is_endless(self) -> bool:
        """Whether it cannot end in success."""

    @property
    def least_stages(self) -> int:
        """A number of states that is known without listing them. Failures and overlapping goals add more."""

    def watched(self, progress: int) -> list[str]:
        """The goals whose visits matter now."""

    def awaited(self, progress: int) -> list[str]:
        """The goals that would move it on."""

    def avoided(self, progress: int) -> list[str]:
        """The goals that would make it fail, or a part of it."""

    def step(self, progress: int, visited: Set[str]) -> Step: ...

    def done(self, progress: int) -> bool: ...

    def failed(self, progress: int) -> bool: ...

    def cost_of_waiting(self, steps: int, step_reward: float, success_reward: float) -> float:
        """A bound on what playing on for so many steps can cost. A greater penalty makes failing the worst plan."""
