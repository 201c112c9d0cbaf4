"""Landmark options via reflection (Denis 2019, Chapter 3). docs/lovr.md says where it departs from the text."""

import math
import numbers
from typing import Any

import gymnasium as gym
import numpy as np

from baselines.common.agent import Structure, gym_envs, make_env
from baselines.common.landmarks import landmark_structure, landmarks_from
from baselines.tabular import kernel
from baselines.tabular.layers import Reflect
from baselines.tabular.q_learning import Initial, QLearning
from baselines.tabular.rules.choosing import NONE
from baselines.tabular.rules.goal_rules import BoundedRule
from compose_envs import _checks
from compose_envs.mdp.exploration import discrete_sizes
from compose_envs.mdp.landmarks import Landmarks
from compose_envs.wrappers import Reflection
from compose_envs.wrappers.extended import find_extended
from compose_envs.wrappers.reflection import VARIANTS, ready_landmarks


class _LandmarkOwner(QLearning):
    landmarks: Landmarks

    def _phase_one(self, env: Any, landmarks: Any, steps: int, rate: float | None, eta: float | None, seed: Any) -> Any:
        """Returns the env, made if it was an id."""
        if (env := make_env(env)) is not None:
            first = gym_envs(env, type(self).__name__)[0]
            discrete_sizes(first)
            if found := find_extended(first):
                raise ValueError(f"{type(self).__name__} needs a plain env. Pass it without {type(found).__name__}.")
            if not isinstance(landmarks, Landmarks):
                places = ready_landmarks(first) if landmarks is None else landmarks
                landmarks = Landmarks.explore(first, places, steps, rate, self._cover_eta(places, eta), seed)
            landmarks._check_fits(first)
            self.landmarks = landmarks
        return env

    def _cover_eta(self, places: Any, eta: float | None) -> float | None:
        """The η at which Phase I stops adding to a cover."""
        return eta

    def _setup_model(self) -> None:
        if self.landmarks.q.shape[1:] != (self._index.block, self._n_primitives):
            raise ValueError("The saved landmarks do not fit the saved table.")
        super()._setup_model()

    def _get_structure(self) -> Structure:
        return super()._get_structure() | landmark_structure(self.landmarks)

    def _set_structure(self, structure: Structure) -> None:
        super()._set_structure(structure)
        self.landmarks = landmarks_from(structure, self.landmarks)

    @property
    def phase_one_steps(self) -> int:
        return self.landmarks.steps


class LOVR(_LandmarkOwner):
    """Q-learning on `Reflection`, after a Phase I that learns the landmarks. It takes `QLearning`'s arguments.

    Call `new_task(goal=cell)` for each goal. The default initial values suit an env that pays -1 a step.

    :param landmarks: cells or states; a count, for a cover that it picks; a `Landmarks`, which skips Phase I; or None
        for the layout's ready ones.
    :param variant: "lovr1", "lovr2" or "options", as in `Reflection`.
    :param q_init: by default -(D + 1), where D is the landmarks' estimate of the diameter; `option_init` is -(D - 1).
    """

    _wraps_env = True

    def __init__(
        self,
        policy: Any,
        env: Any,
        learning_rate: Any = 0.1,
        gamma: float = 1.0,
        epsilon: float = 0.1,
        *,
        landmarks: Any = None,
        variant: str = "lovr1",
        phase_one_steps: int = 1_000_000,
        phase_one_learning_rate: float | None = 0.1,
        eta: float | None = None,
        q_init: Initial | None = None,
        option_init: Initial | None = None,
        **kwargs: Any,
    ) -> None:
        self.variant, self._chosen = _checks.choice("variant", variant, VARIANTS), np.array([NONE])
        self.is_success = kwargs.get("is_success")
        env = self._phase_one(env, landmarks, phase_one_steps, phase_one_learning_rate, eta, kwargs.get("seed"))
        if env is not None:
            self.eta = self.landmarks.eta if eta is None else _checks.number("eta", eta, 0)
            values = self.landmarks.values
            diameter = math.ceil(self.landmarks.eta - values[np.isfinite(values)].min() - 1e-3)
            q_init = -diameter - 1 if q_init is None else q_init
            option_init = -diameter + 1 if option_init is None else option_init
        kwargs.update({"q_init": q_init, "option_init": option_init})
        kwargs.setdefault("ties", "first")
        kwargs.setdefault("intra", variant == "lovr2")
        super().__init__(policy, env, learning_rate, gamma, epsilon, **kwargs)

    def _cover_eta(self, places: Any, eta: float | None) -> float | None:
        """With listed landmarks, `eta` is only the radius of LOVR2's ball."""
        return eta if isinstance(places, numbers.Integral) else None

    def _setup_model(self) -> None:
        _checks.index("The saved landmark", self._chosen[0] + 1, len(self.landmarks) + 1)
        super()._setup_model()

    def _wrapped(self, env: gym.Env) -> gym.Env:
        reflection = Reflection(env, self.landmarks, self.variant, self.is_success, self.eta)
        reflection._chosen = self._chosen
        return reflection

    def _get_structure(self) -> Structure:
        return super()._get_structure() | {"chosen": self._chosen, "eta": np.array(self.eta)}

    def _set_structure(self, structure: Structure) -> None:
        super()._set_structure(structure)
        self._chosen[:], self.eta = structure["chosen"], float(structure["eta"])
        for reflection in self.__dict__.get("_own_envs", ()):
            reflection.replace_landmarks(self.landmarks, self.eta)

    def _refresh_mask(self, row: int) -> None:
        landmarks, allowed = self.landmarks, self.policy.arrays["allowed"]
        layer = Reflect(
            self._n_primitives, landmarks.values, landmarks.policy, self._chosen, self.eta, self.variant == "lovr2"
        )
        primitives = allowed[row, : self._n_primitives].copy()
        kernel.write_mask(layer, self._masks(), row)
        if primitives.any():  # the inner env's own mask still holds
            allowed[row, : self._n_primitives] &= primitives


class LOVRPlus(_LandmarkOwner):
    """Landmarks as bounds in place of options (Denis 2019, Chapter 4), for an env that pays -1 a step.

    Phase I picks a farthest-first cover, and plans on the counts of its walk. On first reaching a goal, the agent sets
    its values to the landmarks' upper bounds, and prunes the actions that fall below their lower bounds. It takes
    `QLearning`'s arguments; `q_init` matters only while it searches for the goal.

    :param landmarks: as in `LOVR`. A cover stops short of this count once its η is `eta` or less.
    :param candidates: the size of a larger cover, at most 500. Of it, the agent keeps as many as `landmarks` counts,
        those with the tightest bounds. That pays among walls, but gives up the cover's η.
    :param kappa: a bound on κ, the world's irreversibility. Too low a bound can prune optimal actions.
    """

    _primitives_only = True
    _per_task = ("q", "allowed", "memory", "pruned", "usable", "goal")

    def __init__(
        self,
        policy: Any,
        env: Any,
        learning_rate: Any = 0.5,
        gamma: float = 1.0,
        epsilon: float = 0.01,
        *,
        landmarks: Any = 13,
        eta: float | None = None,
        candidates: int | None = None,
        kappa: float = 1.5,
        prune: bool = True,
        phase_one_steps: int = 1_000_000,
        **kwargs: Any,
    ) -> None:
        self.kappa, self.prune = kappa, prune
        if candidates is not None:
            candidates = _checks.count("candidates", candidates, _checks.count("landmarks", landmarks), 500)
        env = self._phase_one(env, candidates or landmarks, phase_one_steps, None, eta, kwargs.get("seed"))
        if candidates and env is not None:
            self.landmarks = self.landmarks._tightest(int(landmarks))
        super().__init__(policy, env, learning_rate, gamma, epsilon, **kwargs)

    def _check_env(self) -> None:
        super()._check_env()
        self.landmarks._check_fits(gym_envs(self.env, "LOVRPlus")[0])

    def _context_arrays(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        arrays = super()._context_arrays(rng)
        return arrays | {"pruned": ~arrays["allowed"], "usable": arrays["allowed"].copy(), "goal": np.array([NONE])}

    def _rule(self) -> BoundedRule:
        arrays, base = self.policy.arrays, super()._rule()
        return BoundedRule(
            base._replace(masks=base.masks._replace(allowed=arrays["usable"])),
            arrays["allowed"],
            arrays["pruned"],
            self.landmarks.q,
            self.landmarks.values,
            arrays["goal"],
            _checks.number("kappa", self.kappa, 1),
            _checks.flag("prune", self.prune),
        )
