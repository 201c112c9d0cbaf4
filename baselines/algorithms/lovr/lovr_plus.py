"""LOVR+: landmarks as bounds in place of options (Denis 2019, Chapter 4). See docs/lovr.md."""

import math
from typing import Any

import numpy as np
from stable_baselines3.common.type_aliases import GymEnv, Schedule

from baselines.algorithms.flat_learners.q_learning import QRule
from baselines.algorithms.lovr.parts.landmark_agent import LandmarkAgent, Places
from baselines.rules import NONE, Experience, Given, Parameter, Table, Variable, unchecked
from compose_envs import _checks
from compose_envs.landmarks.landmark_values import PHASE_ONE_STEPS

MAX_CANDIDATES = 500


@unchecked
class LOVRPlusRule(QRule):
    """Once the goal has been found, landmarks bound its values from both sides."""

    learning_rate = 0.5
    gamma = 1.0
    epsilon = 0.01
    kappa = Parameter(1.5, 1)
    prune = Parameter(True)

    landmark_q = Given()  # [landmark, state, action]
    landmark_values = Given()
    goal = Variable(NONE, int)
    pruned = Table("rows", "actions", dtype=bool)
    usable = Table("rows", "actions", dtype=bool, initial=True)  # room for the masks

    def mask(self, row: int) -> np.ndarray:
        """Return the env's mask without the pruned actions, unless that leaves none."""
        usable, any_left = self.usable[row], False
        for action in range(len(usable)):
            usable[action] = self.allowed[row, action] and not self.pruned[row, action]
            any_left |= usable[action]
        return usable if any_left else self.allowed[row]

    def learn(self, experience: Experience) -> None:
        QRule.learn(self, experience)
        if experience.success and self.goal == NONE:
            self.goal = experience.next_row
            self.bound(self.goal, self.q, self.pruned)

    def bound(self, goal: int, uppers: np.ndarray, pruned: np.ndarray) -> None:
        for state in range(len(uppers)):
            lower = self.lower_bound(state, goal)
            for action in range(self.n_actions):
                uppers[state, action] = self.upper_bound(state, action, goal)
                pruned[state, action] = self.prune and uppers[state, action] < lower - 1e-6

    def lower_bound(self, state: int, goal: int) -> float:
        """Take the best way through a landmark. From there to the goal costs at most κ times the way back."""
        lower = -math.inf
        for values in self.landmark_values:
            lower = max(lower, values[state] + self.kappa * values[goal])
        return lower

    def upper_bound(self, state: int, action: int, goal: int) -> float:
        """Apply the triangle inequality, with a landmark that lies beyond the goal or behind the state."""
        upper = -1.0
        for landmark in range(len(self.landmark_values)):
            from_goal = self.landmark_values[landmark, goal]
            after_the_action = self.landmark_q[landmark, state, action] + 1
            if math.isfinite(from_goal + after_the_action):
                beyond = after_the_action - from_goal - 1
                behind = from_goal / self.kappa - self.kappa * after_the_action - 1
                upper = min(upper, beyond, behind)
        return upper


class LOVRPlus(LandmarkAgent):
    """Landmarks as bounds in place of options, for an env that pays -1 a step.

    Phase I picks a farthest-first cover, and plans on the counts of its walk. On first reaching a goal, the agent sets
    its values to the landmarks' upper bounds, and prunes the actions that fall below their lower bounds. It takes
    `QLearning`'s arguments; `q_init` matters only while it searches for the goal.

    :param landmarks: as in `LOVR`. A cover stops short of this count once its η is `eta` or less.
    :param candidates: the size of a larger cover, at most 500. Of it, the agent keeps as many as `landmarks` counts,
        those with the tightest bounds. That pays among walls, but gives up the cover's η.
    :param kappa: a bound on κ, the world's irreversibility. Too low a bound can prune optimal actions.
    """

    rule: type[LOVRPlusRule] = LOVRPlusRule
    search_space = LandmarkAgent.search_space | {"gamma": [1.0], "kappa": [1.0, 1.1, 1.5]}  # bounds are undiscounted
    needs_one_step_actions = True

    def __init__(
        self,
        policy: str,
        env: GymEnv | str | None,
        *args: float | Schedule,
        landmarks: Places = 13,
        eta: float | None = None,
        candidates: int | None = None,
        phase_one_steps: int = PHASE_ONE_STEPS,
        **kwargs: Any,
    ) -> None:
        if candidates is not None:
            n_kept = _checks.count("landmarks", landmarks)
            candidates = _checks.count("candidates", candidates, n_kept, MAX_CANDIDATES)
        if env is not None:
            env = self.run_phase_one(env, candidates or landmarks, phase_one_steps, None, eta, kwargs.get("seed"))
            if candidates:
                self.landmarks = self.landmarks.tightest(n_kept)
        super().__init__(policy, env, *args, **kwargs)

    def read_env(self) -> None:
        self.landmarks.check_fits(self.gym_env())

    def pruned_actions(self, goal: int) -> np.ndarray:
        """Return what the bounds would prune if the goal were this state, as [state, action]."""
        shape = self.landmarks.q.shape[1:]
        pruned = np.zeros(shape, bool)
        self.run_compiled(self.rule.bound, _checks.index("goal", goal, shape[0]), np.zeros(shape), pruned)
        return pruned

    @property
    def landmark_q(self) -> np.ndarray:
        """Return the action values for reaching each landmark."""
        return self.landmarks.q

    @property
    def landmark_values(self) -> np.ndarray:
        """Return the state values for reaching each landmark."""
        return self.landmarks.values
