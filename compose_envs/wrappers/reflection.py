import dataclasses
import math
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

import gymnasium as gym
import numpy as np

from compose_envs import _checks
from compose_envs.envs.grid import GridEnv
from compose_envs.envs.specs import plain
from compose_envs.envs.tabulated import TabulatedEnv
from compose_envs.mdp.table import CONTINUES, mask_of, numbered_world
from compose_envs.mdp.unwrap import observer_of
from compose_envs.mdp.wrapper_kinds import NoTableError
from compose_envs.wrappers.extended_actions import ExtendedActions, Plan, SuccessTest, actions_of, succeeded
from compose_envs.wrappers.mask_cache import Mask

if TYPE_CHECKING:
    from compose_envs.landmarks.landmark_values import Landmarks

VARIANTS = ("lovr1", "lovr2", "options")
ROUNDING = 1e-6  # so that an exact solver's 4.0000000001 steps are 4


@dataclasses.dataclass(init=False, repr=False, eq=False)
class _RecordedLandmarks:
    """Landmarks in a spec. They may be large, so they become lists only when `to_json` reads these fields."""

    states: list[int]
    q: list
    steps: int
    fingerprint: str

    def __init__(self, landmarks: "Landmarks") -> None:
        self.landmarks = landmarks

    def __getattr__(self, name: str) -> object:
        if name not in self.__dataclass_fields__:
            raise AttributeError(name)
        return plain(getattr(self.landmarks, name))


class Reflection(ExtendedActions):
    """One more action, *reflect*, which heads for the landmark nearest the goal (Denis 2019, Chapter 3).

    - `"lovr1"`: reflect unlocks once the goal has been reached, and runs for the landmark's expected `⌈|V(s)|⌉` steps.
    - `"options"`: the same, followed by one such option for each landmark.
    - `"lovr2"`: the goal is given. Outside the ball `|V(s)| ≤ eta` reflect is the only action, and it ends on entering
      the ball. On an env that is not one of our grids, call `set_goal`, or the first success gives it.

    `landmarks` is a `Landmarks`; what `Landmarks.solve` takes; `None` for the layout's ready ones; or a function from
    an observation to Q-values of shape (landmarks, actions). `is_success(observation, reward, info)` tells whether a
    termination reached the goal; by default `info["is_success"]` does or, without it, any reward but 0.
    """

    def __init__(
        self,
        env: gym.Env,
        landmarks: Any = None,
        variant: str = "lovr1",
        is_success: SuccessTest | None = None,
        eta: float | None = None,
    ) -> None:
        from compose_envs.landmarks.landmark_values import Landmarks

        actions_of(env)  # which refuses a Box
        super().__init__(env)
        if isinstance(landmarks, _RecordedLandmarks):
            landmarks = landmarks.landmarks
        elif isinstance(landmarks, Mapping) and "q" in landmarks:  # a record that has been through JSON
            landmarks = Landmarks(**landmarks)
        recorded = _RecordedLandmarks(landmarks) if isinstance(landmarks, Landmarks) else plain(landmarks)
        self._record_arguments(landmarks=recorded, variant=variant, is_success=is_success, eta=eta)
        self.variant = _checks.choice("variant", variant, VARIANTS)
        if eta is not None and variant != "lovr2":
            _checks.no_effect("eta", 'it is the radius of the ball in variant="lovr2"')
        self.is_success = is_success
        self._function: Callable[[Any], np.ndarray] | None = landmarks if callable(landmarks) else None
        self.landmarks: Landmarks | None = None
        if self._function is None:
            if landmarks is None:
                landmarks = ready_landmarks(env)
            self.landmarks = landmarks if isinstance(landmarks, Landmarks) else Landmarks.solve(env, landmarks)
            self.landmarks.check_fits(env)
            eta = self.landmarks.eta if eta is None else eta
        elif variant == "options" or (variant == "lovr2" and eta is None):
            raise ValueError('Landmarks that are a function need variant="lovr1", or "lovr2" with an eta.')
        self.eta = _checks.number("eta", eta or 0.0, 0)
        self._by_state = not isinstance(env.observation_space, gym.spaces.Discrete)
        self._grid = self._inner if isinstance(self._inner, GridEnv) else None
        if self.landmarks and self._by_state and not isinstance(self._inner, GridEnv | TabulatedEnv):
            raise ValueError(
                f"Landmark tables need a plain grid or Discrete observations, not {env.observation_space}."
            )
        self.chosen = np.array([-1])  # an agent's envs and compiled code share it. A vector env has one for each copy
        self._goal_states = self._grid.goal_states if self._grid else None
        n_options = len(self.landmarks) if self.landmarks and variant == "options" else 0
        self._add_actions(1 + n_options)

    @property
    def landmark(self) -> int | None:
        """The index of the landmark that reflect heads for, once the goal is known."""
        chosen = self.chosen.item(0)
        return None if chosen < 0 else chosen

    def set_goal(self, observation: object) -> None:
        """Name the goal by its observation (its state, with landmark tables), or forget it with `None`."""
        if observation is None:
            self.chosen[:] = -1
        elif self.landmarks is None:
            self.chosen[:] = self._q_values(observation).max(axis=1).argmax()
        else:
            goal = _checks.index("The goal", observation, self.landmarks.q.shape[1])
            chosen = int(self.landmarks.values[:, goal].argmax())
            if self.variant == "lovr2":
                self._refuse_circling(self.landmarks, chosen, goal)
            self.chosen[:] = chosen
        self._show()

    def replace_landmarks(self, landmarks: "Landmarks", eta: float) -> None:
        """Head for other landmarks from now on."""
        self.landmarks, self.eta = landmarks, eta
        self._masks.clear()
        self._saved_kwargs.update(landmarks=_RecordedLandmarks(landmarks), eta=eta if self.variant == "lovr2" else None)

    def _refuse_circling(self, landmarks: "Landmarks", chosen: int, goal: int) -> None:
        """Proposition 2 fails on directed worlds, where every way to the goal may leave the ball."""
        from compose_envs.solver.evaluation import can_reach, markov_chain

        try:
            world = numbered_world(self.env)
        except NoTableError:
            return
        inside = -landmarks.values[chosen] <= self.eta + ROUNDING
        weights = inside[:, None] | (landmarks.policy[chosen][:, None] == np.arange(world.n_actions))
        arrivals = np.where(world.next_state == goal, CONTINUES, world.ending)
        moves, _, _ = markov_chain(world._replace(ending=arrivals), weights)
        if not can_reach(moves, mask_of(world.n_states, goal))[landmarks.states[chosen]]:
            raise ValueError(
                f"LOVR2 would circle for ever: every way from landmark {landmarks.states[chosen]} to goal {goal} "
                f"leaves the ball of radius eta={self.eta:g}, where reflection leads back. Pass a larger eta."
            )

    def _show(self) -> None:
        if self._overlay and self.landmarks:
            self._overlay.landmarks = self.landmarks.states.tolist()
            self._overlay.chosen_landmark = None if self.landmark is None else self._overlay.landmarks[self.landmark]

    def _q_values(self, observation: object) -> np.ndarray:
        q = np.asarray(self._function(observation))  # type: ignore[misc]
        if q.ndim != 2 or q.shape[1] != self._n_inner or np.isnan(q).any():
            raise ValueError(f"Landmark Q-values must have the shape (landmarks, {self._n_inner}), and hold no NaN.")
        return q

    def _state(self, observation: object) -> int:
        state = self._inner.state if self._by_state else observation
        return _checks.index("An observation", state, self.landmarks.q.shape[1])  # type: ignore[union-attr]

    def _guide(self, landmark: int, observation: object) -> tuple[float, int]:
        """Return a landmark's value, and the action that heads for it."""
        if self.landmarks is None:
            q = self._q_values(observation)[landmark]
            return float(q.max()), int(q.argmax())
        state = self._state(observation)
        return self.landmarks.values.item(landmark, state), self.landmarks.policy.item(landmark, state)

    def guides(self, n_states: int, observe: Callable[[int], object]) -> tuple[np.ndarray, np.ndarray]:
        """Return each landmark's value, and the action that heads for it, as [landmark, state] over the env's table."""
        states = range(n_states)
        if self.landmarks is None:
            q = np.stack([self._q_values(observe(state)) for state in states], axis=1)
            return q.max(axis=2).astype(float), q.argmax(axis=2)
        positions = np.array(states if self._by_state else list(map(observe, states))) % self.landmarks.q.shape[1]
        return self.landmarks.values.take(positions, axis=1), self.landmarks.policy.take(positions, axis=1)

    def notice_reset(self, options: Mapping[str, object]) -> None:
        grid = self._grid
        if grid and grid.goal_states is not self._goal_states:
            self._goal_states = grid.goal_states
            self.chosen[:] = -1
        elif not grid and "goal" in options:
            self.chosen[:] = -1
        if grid and self.variant == "lovr2" and self.landmark is None:
            self.set_goal(grid.goal_states[0] if self.landmarks else goal_observation(self.env))
        self._show()

    def _on_end(self, observation: object, reward: float, terminated: bool, info: dict[str, object]) -> None:
        if self.landmark is None and succeeded(self.is_success, observation, reward, terminated, info):
            self.set_goal(self._state(observation) if self.landmarks else observation)

    def own_mask(self, observation: object) -> np.ndarray:
        if self.landmark is None or observation is None:
            return np.arange(self._n_actions) < self._n_inner
        if self.landmarks is None:
            values = self._q_values(observation).max(axis=1).astype(float)
        else:
            values = self.landmarks.values[:, self._state(observation)]
        return reflection_mask(values, self.landmark, self.variant, self.eta, self._n_inner)

    def _current_mask(self) -> Mask:
        chosen = self.chosen.item(0)
        if chosen >= 0 and self.landmarks is None:
            return self._new_mask(None)
        key = chosen if chosen < 0 else (chosen, self.eta, self._state(self._observation))
        return self._masks.get(key) or self._new_mask(key)

    def _leave_original(self) -> None:
        super()._leave_original()
        self._grid = self._inner if isinstance(self._inner, GridEnv) else None
        self.chosen = self.chosen.copy()

    def _target(self, action: int) -> int:
        return int(self.chosen[0]) if action == self._n_inner else action - self._n_inner - 1

    def _plan(self, action: int) -> Plan:
        landmark = self._target(action)
        value, step = self._guide(landmark, self._observation)
        steps_left = math.ceil(-value - ROUNDING)
        while is_far(value, self.eta) if self.variant == "lovr2" else steps_left > 0:
            yield self._first + step
            value, step = self._guide(landmark, self._observation)
            steps_left -= 1

    def planned_steps(self, action: int, observation: object) -> int | None:
        value, _ = self._guide(self._target(action), observation)
        return None if self.variant == "lovr2" else math.ceil(-value - ROUNDING)

    def inner_action(self, action: int, steps_left: int | None, observation: object) -> int:
        return self._guide(self._target(action), observation)[1]

    def ending_chance(self, action: int, observation: object) -> float:
        value, _ = self._guide(self._target(action), observation)
        return float(self.variant == "lovr2" and not is_far(value, self.eta))

    def _name(self, action: int) -> str:
        return f"{'reflect' if action == self._n_inner else 'option'}: to landmark {self._target(action)}"


def is_far(value: float, radius: float) -> bool:
    """Say whether a landmark with this value can be reached, and lies beyond the radius."""
    return radius < -value - ROUNDING < math.inf


def write_reflection_mask(
    allowed: np.ndarray, values: np.ndarray, landmark: int, is_lovr2: bool, eta: float, n_inner: int
) -> None:
    """Write what `Reflection` allows, given each landmark's value here and the chosen one, or -1 while there is none.

    It allocates nothing, so that a compiled rule can call it.
    """
    for action in range(n_inner, len(allowed)):
        target = landmark if action == n_inner else action - n_inner - 1
        allowed[action] = landmark >= 0 and is_far(values[target], eta if is_lovr2 else 0.0)
    must_reflect = is_lovr2 and allowed[n_inner]
    for action in range(n_inner):
        allowed[action] = not must_reflect


def reflection_mask(values: np.ndarray, landmark: int, variant: str, eta: float, n_inner: int) -> np.ndarray:
    """Return that mask as a new array."""
    allowed = np.empty(n_inner + 1 + len(values) * (variant == "options"), bool)
    write_reflection_mask(allowed, values, landmark, variant == "lovr2", eta, n_inner)
    return allowed


def grid_observations(env: gym.Env, states: Iterable[int]) -> list[Any]:
    """Return what an agent would see in some states of a grid, through the env's wrappers."""
    grid: Any = env.unwrapped
    try:
        return list(map(observer_of(env), states))
    except NoTableError:
        if env.observation_space != grid.observation_space:
            raise
        return list(map(grid.observation_of, states))


def goal_observation(env: gym.Env) -> Any:
    """Do the same for the grid's goal."""
    grid: Any = env.unwrapped
    return grid_observations(env, [int(grid.goal_states[0])])[0]


def ready_landmarks(env: gym.Env) -> Any:
    """Return the landmarks that come with a built-in layout, or else a count for a cover."""
    return getattr(getattr(env.unwrapped, "layout", None), "_landmarks", ()) or 9
