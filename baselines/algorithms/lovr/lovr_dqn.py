"""LOVR with networks (Denis 2019, Chapter 3). docs/lovr.md describes both of its forms."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from stable_baselines3.common.type_aliases import PyTorchObs
from stable_baselines3.common.vec_env import VecEnv

from baselines.agent_base.agent import make_env
from baselines.agent_base.stored_agent import Structure
from baselines.algorithms.lovr.parts.landmark_agent import Places
from baselines.algorithms.lovr.parts.reflecting_dqn import ReflectingDQN
from baselines.algorithms.lovr.parts.routes import Batch, Routes, cover, in_columns, is_at, picked
from baselines.deep.buffers import Observations, Slots, among, as_bytes, each
from baselines.deep.defaults import with_defaults
from baselines.deep.quick_mlp import QuickMLP
from baselines.deep.smdp_dqn import Env, Policy
from baselines.deep.targets import check_goals, later_goals, tells_goals
from compose_envs import _checks
from compose_envs.wrappers.extended_actions import find_extended

MAX_LANDMARKS = 2_000
_USUAL_LANDMARKS = 200
_DEFAULTS = {"gamma": 0.9, "hindsight": 0.3, "buffer_size": 200_000, "tau": 0.2, "target_update_interval": 64}
_ROUTED = 0.4  # of the examples without hindsight, those that get the route's next landmark. The rest keep their goal
_CANDIDATES = 2048  # stored observations, among which landmarks are chosen
_SOONEST_REVIEW, _LATEST_REVIEW = 40, 500  # in updates
_REVIEW_GROWTH = 0.1  # within those limits, the next review comes after this share of the updates so far
_WIDEST = 8  # spacing that it chooses
_DIMENSIONS = 1.5  # of a typical map, between corridors and open space. It tells how many a denser cover would take
_PREFIX = "landmark/"


class LOVRDQN(ReflectingDQN):
    """It reaches far goals by way of landmarks. Its form depends on the env. It takes the arguments of `SMDPDQN`.

    If the env tells the goal, in a `Dict` with `achieved_goal` and `desired_goal`, one network learns the way to near
    goals. The agent picks landmarks among the places that it has been to, and follows the shortest chain of them.

    On a plain grid it is the thesis's LOVR2, with a network for each landmark and a new DQN for each goal. That form
    takes `phase_one_steps`, `phase_one_epochs`, `phase_one_batch_size` and `phase_one_learning_rate`.

    :param landmarks: for told goals, the most that it may pick, by default 200. For LOVR2, cells, a count or a
        `Landmarks`, by default the layout's ready ones.
    :param spacing: a place further than this from all landmarks becomes one. By default it is the fewest steps with
        which so many landmarks cover the world.
    :param reach: the network's distances are trusted up to so many steps. By default it is twice the spacing, plus 3.
    """

    landmark_observations: Batch | None = None  # what was seen at the landmarks that it has picked
    max_landmarks = 0
    _own_spacing = 1
    _next_review = _SOONEST_REVIEW
    _training_routes: Routes | None = None  # as of the last review
    _fresh_routes: Routes | None = None  # as of the present weights

    def __init__(
        self,
        policy: Policy,
        env: Env,
        *args: object,
        landmarks: Places = None,
        spacing: int | None = None,
        reach: int | None = None,
        **kwargs: Any,
    ) -> None:
        self.spacing = None if spacing is None else _checks.count("spacing", spacing, 0)
        self.reach = None if reach is None else _checks.count("reach", reach)
        env = make_env(env)
        if env is not None and tells_goals(env.observation_space):
            check_goals("LOVRDQN", env.observation_space)
            if env.has_attr("n_primitives") if isinstance(env, VecEnv) else find_extended(env):
                raise ValueError(
                    "LOVRDQN counts distances in single steps, so it needs an env without macros or options."
                )
            self.has_phase_one = self.wraps_env = False
            most = _USUAL_LANDMARKS if landmarks is None else landmarks
            self.max_landmarks, landmarks = _checks.count("landmarks", most, 0, MAX_LANDMARKS), None
            kwargs = with_defaults(_DEFAULTS, env, args, kwargs)
        super().__init__(policy, env, *args, landmarks=landmarks, **kwargs)

    def idle_arguments(self) -> dict[str, str]:
        if self.has_phase_one:
            return super().idle_arguments() | dict.fromkeys(("reach", "spacing"), "this env does not tell the goal")
        of_rewards = "n_steps", "trace_decay", "novelty_bonus", "progress_bonus"
        idle = dict.fromkeys(of_rewards, "the network learns distances, from single steps and without rewards")
        return super().idle_arguments() | idle | ({} if self.max_landmarks else {"spacing": "landmarks is 0"})

    def _setup_model(self) -> None:
        if not self.has_phase_one:
            if not 0 < self.gamma < 1:
                raise ValueError("LOVRDQN reads distances off discounted values, so gamma must be between 0 and 1.")
            if self._spacing >= self._reach:
                raise ValueError(f"With spacing={self._spacing}, no landmark is within reach={self.reach} of another.")
        super()._setup_model()

    @property
    def _spacing(self) -> int:
        return self._own_spacing if self.spacing is None else self.spacing

    @property
    def _reach(self) -> int:
        """Neighbouring landmarks may be 2 × spacing + 1 apart. The rest allows for the network's errors."""
        return 2 * self._spacing + 3 if self.reach is None else self.reach

    def _check_hindsight(self) -> None:
        if self.has_phase_one:
            super()._check_hindsight()

    @property
    def landmark_goals(self) -> np.ndarray:
        """Return the `achieved_goal` of each landmark that it has picked."""
        self._require_told_goals()
        return self._as_goals(self.landmark_observations["achieved_goal"] if self.landmark_observations else [])

    def _as_goals(self, goals: ArrayLike) -> np.ndarray:
        space = self.observation_space["achieved_goal"]  # type: ignore[index]
        return np.array(goals, space.dtype).reshape(-1, *space.shape)

    def route(self, observation: Observations) -> np.ndarray:
        """Return the landmarks by which it plans to go to this observation's goal. A near goal needs none."""
        self._require_told_goals()
        tensors, is_batch = self.policy.obs_to_tensor(observation)
        if is_batch:
            raise ValueError("route takes one observation, and not a batch.")
        routes = self._present_routes()
        return self._as_goals(routes.route(in_columns(_arrays(tensors))) if routes else [])

    def _require_told_goals(self) -> None:
        if self.has_phase_one:
            raise ValueError("Only on an env that tells the goal does LOVRDQN pick landmarks and chain them.")

    def _steps(self, batch: Batch, quick: QuickMLP | None = None) -> np.ndarray:
        """A goal that is d steps away is worth γ^(d - 1). The target network says so, since its values are steadier."""
        values = self._target_values(batch, quick).T.copy().max(axis=0)  # quicker than along short rows
        steps = 1 + np.log(values.clip(1e-30, 1)) / np.log(self.gamma)
        return np.where(steps < self._reach + 0.5, steps, np.inf)

    def _quick_steps(self, batch: Batch) -> np.ndarray:
        return self._steps(batch, self._quick_target)

    def _present_routes(self) -> Routes | None:
        if self._fresh_routes is None and self.landmark_observations:
            self._fresh_routes = Routes(self._steps, self.landmark_observations)
        return self._fresh_routes

    def _sync_target(self, tau: float) -> None:
        super()._sync_target(tau)
        self._fresh_routes = None

    def _before_update(self) -> None:
        self._fresh_routes = None
        is_due = self._n_updates >= self._next_review or (self.landmark_observations and not self._training_routes)
        if self.max_landmarks and is_due:
            self._review_landmarks()
            wait = min(max(_REVIEW_GROWTH * self._n_updates, _SOONEST_REVIEW), _LATEST_REVIEW)
            self._next_review = self._n_updates + int(wait)

    def _adapt_spacing(self) -> None:
        """Short legs are learnt soonest, so keep the landmarks as dense as their number allows."""
        count, spacing = len(self.landmark_goals), self._own_spacing
        if count >= self.max_landmarks:
            self._own_spacing = min(spacing + 1, _WIDEST if self.reach is None else max((self.reach - 1) // 2, 1))
        elif spacing > 1 and count * ((spacing + 0.5) / (spacing - 0.5)) ** _DIMENSIONS < self.max_landmarks:
            self._own_spacing -= 1

    def _review_landmarks(self) -> None:
        """The old landmarks come first, so they stay unless the network has found a short way to another."""
        self._adapt_spacing()
        buffer = self.replay_buffer
        seen: Any = buffer.batch(buffer.observations, buffer.draw(_CANDIDATES), self._observation_normalizer)
        if old := self.landmark_observations:
            seen = {key: np.concatenate([old[key], part]) for key, part in seen.items()}
        keys = as_bytes(seen["achieved_goal"])
        latest = {key: row for row, key in enumerate(keys)}  # in the order in which they first occur
        candidates = picked(seen, list(latest.values()))
        self.landmark_observations = cover(self._quick_steps, candidates, self._spacing + 0.5, self.max_landmarks)
        self._training_routes = Routes(self._quick_steps, self.landmark_observations)

    def _greedy_actions(self, masks: np.ndarray) -> np.ndarray:
        batch = _rerouted(self._last_obs, self._training_routes)
        return self._best_actions(batch, masks, False, self._quick)

    def _predicted_actions(self, batch: PyTorchObs, masks: np.ndarray, deterministic: bool) -> np.ndarray:
        routes = self._present_routes()
        return super()._predicted_actions(_rerouted(_arrays(batch), routes) if routes else batch, masks, deterministic)

    def _examples(self, slots: Slots) -> tuple[Any, np.ndarray]:
        """Arriving is worth 1. The route's own legs are among the examples, which is how false shortcuts get closed."""
        if self.has_phase_one:
            return super()._examples(slots)
        buffer, normalizer = self.replay_buffer, self._observation_normalizer
        before: Any = buffer.batch(buffer.observations, slots, normalizer)
        after: Any = buffer.batch(buffer.next_observations, slots, normalizer)
        has_failed = (buffer.terminated(slots) > 0) & ~is_at(after, before["desired_goal"])
        goals = after["desired_goal"] = before["desired_goal"]  # one array, so new goals show in both
        near = slice(round(self.hindsight * len(goals)))
        routed = slice(near.stop, near.stop + round(_ROUTED * (len(goals) - near.stop)))
        goals[near] = later_goals(buffer, among(slots, near), self._reach)
        if self._training_routes and routed.stop > routed.start:
            goals[routed] = self._training_routes.subgoals(picked(before, routed))
        future = ~has_failed * buffer.discounts[slots] * self._best_values(after, buffer.next_masks[slots])
        return before, np.where(is_at(after, goals), np.float32(1), future)

    def _on_new_task(self, new_goal: bool) -> None:
        """A network that is told the goal has nothing to forget."""
        super()._on_new_task(new_goal and self.has_phase_one)

    def get_structure(self) -> Structure:
        structure = super().get_structure()
        if self.landmark_observations:
            structure |= {_PREFIX + key: part for key, part in self.landmark_observations.items()}
            structure["spacing"] = np.array(self._own_spacing)
        return structure

    def set_structure(self, structure: Structure) -> None:
        super().set_structure(structure)
        given = {name.removeprefix(_PREFIX): part for name, part in structure.items() if name.startswith(_PREFIX)}
        self.landmark_observations = given or None
        self._own_spacing = int(structure.get("spacing", 1))

    def _on_new_parameters(self, new_structure: bool) -> None:
        super()._on_new_parameters(new_structure)
        self._training_routes = self._fresh_routes = None

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "_training_routes", "_fresh_routes"]


def _arrays(batch: PyTorchObs) -> Batch:
    return each(batch, lambda part: part.cpu().numpy())


def _rerouted(batch: Any, routes: Routes | None) -> Any:
    if routes is None:
        return batch
    return batch | {"desired_goal": routes.subgoals(in_columns(batch)).reshape(batch["desired_goal"].shape)}
