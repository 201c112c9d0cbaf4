"""Landmark options via reflection (Denis 2019, Chapter 3). docs/lovr.md says where it departs from the text."""

import math
import numbers
from typing import Any

import gymnasium as gym
import numpy as np
from stable_baselines3.common.type_aliases import GymEnv, Schedule

from baselines.algorithms.flat_learners.q_learning import QRule
from baselines.algorithms.lovr.parts.landmark_agent import LandmarkAgent, Places
from baselines.rules import NONE, unchecked
from compose_envs import _checks
from compose_envs.landmarks.landmark_values import LEARNING_RATE, PHASE_ONE_STEPS
from compose_envs.wrappers import Reflection
from compose_envs.wrappers.reflection import VARIANTS, reflection_mask


@unchecked
class LOVRRule(QRule):
    """Q-learning itself. The hierarchy is in the wrapper `Reflection`."""

    gamma = 1.0
    ties = "first"


class LOVR(LandmarkAgent):
    """Q-learning on `Reflection`, after a Phase I that learns the landmarks. It takes `QLearning`'s arguments.

    Call `new_task(goal=cell)` for each goal. The default initial values suit an env that pays -1 a step.

    :param landmarks: cells or states; a count, for a cover that it picks; a `Landmarks`, which skips Phase I; or None
        for the layout's ready ones.
    :param variant: "lovr1", "lovr2" or "options", as in `Reflection`.
    :param q_init: by default -(D + 1), where D is the landmarks' estimate of the diameter; `option_init` is -(D - 1).
    """

    rule = LOVRRule
    search_space = LandmarkAgent.search_space | {"option_init": [-60, -30, -20, -10, 0]}
    wraps_env = True
    fixed_settings = ("eta",)

    def __init__(
        self,
        policy: str,
        env: GymEnv | str | None,
        *args: float | Schedule,
        landmarks: Places = None,
        variant: str = "lovr1",
        phase_one_steps: int = PHASE_ONE_STEPS,
        phase_one_learning_rate: float | None = LEARNING_RATE,
        eta: float | None = None,
        q_init: float | tuple[float, float] | None = None,
        option_init: float | tuple[float, float] | None = None,
        **kwargs: Any,
    ) -> None:
        self.variant = _checks.choice("variant", variant, VARIANTS)
        self.chosen = np.array([NONE])  # the landmark nearest the goal, which the agent's envs share
        eta = None if eta is None else _checks.number("eta", eta, 0)
        if env is not None:
            env = self.run_phase_one(env, landmarks, phase_one_steps, phase_one_learning_rate, eta, kwargs.get("seed"))
            self.eta = self.landmarks.eta if eta is None else eta
            diameter = self._estimate_diameter()
            q_init = -diameter - 1 if q_init is None else q_init
            option_init = -diameter + 1 if option_init is None else option_init
        kwargs.setdefault("intra", variant == "lovr2")
        super().__init__(policy, env, *args, q_init=q_init, option_init=option_init, **kwargs)

    def _estimate_diameter(self) -> int:
        values = self.landmarks.values
        longest_way_to_a_landmark = -values[np.isfinite(values)].min()
        return math.ceil(self.landmarks.eta + longest_way_to_a_landmark - 1e-3)

    def cover_eta(self, places: Places, eta: float | None) -> float | None:
        """With listed landmarks, `eta` is only the radius of LOVR2's ball."""
        if isinstance(places, numbers.Integral):
            return eta
        if eta is not None and self.variant != "lovr2":
            _checks.no_effect("eta", 'it stops a cover of a count of landmarks, or is the radius in "lovr2"')
        return None

    def add_wrapper(self, env: gym.Env) -> gym.Env:
        radius = self.eta if self.variant == "lovr2" else None
        reflection = Reflection(env, self.landmarks, self.variant, self.is_success, radius)
        reflection.chosen = self.chosen
        return reflection

    @property
    def reads_the_goal(self) -> bool:
        """LOVR2's wrapper asks the env where the goal is. The other variants have to find it."""
        return self.variant == "lovr2"

    def forget_hidden_goal(self) -> None:
        super().forget_hidden_goal()
        for reflection in self.wrapped_envs:
            reflection.set_goal(None)

    def updated_mask(self, row: int, mask: np.ndarray) -> np.ndarray:
        """The landmark may have been chosen, or forgotten, since."""
        landmark, n_primitives = int(self.chosen[0]), self.n_primitives
        updated = reflection_mask(self.landmarks.values[:, row], landmark, self.variant, self.eta, n_primitives)
        if mask[:n_primitives].any():  # the inner env's own mask still holds
            updated[:n_primitives] &= mask[:n_primitives]
        return updated

    def check_stored(self) -> None:
        _checks.index("The saved landmark", self.chosen[0], len(self.landmarks) + 1, first=NONE)
        super().check_stored()

    def get_structure(self) -> dict[str, np.ndarray]:
        return super().get_structure() | {"chosen": self.chosen, "eta": np.array(self.eta)}

    def set_structure(self, structure: dict[str, np.ndarray]) -> None:
        super().set_structure(structure)
        self.chosen[:] = structure["chosen"]
        self.eta = float(structure["eta"])
        for reflection in self.wrapped_envs:
            reflection.replace_landmarks(self.landmarks, self.eta)
