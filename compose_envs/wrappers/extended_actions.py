"""What macros, options and reflection share: running several steps as one, and masks."""

import copy
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, TypeVar

import gymnasium as gym
import numpy as np

from compose_envs import _checks
from compose_envs.mdp.unwrap import limit_set_by, time_limit_of, wrappers_of
from compose_envs.mdp.wrapper_kinds import NoTableError
from compose_envs.wrappers.actor import joined_masks, mask_method
from compose_envs.wrappers.base import Wrapper, copy_of
from compose_envs.wrappers.mask_cache import Mask, MaskCache

MAX_DURATION = 100_000  # steps of one action, on an env without a time limit
_MAX_DURATION_UNDER_A_LIMIT = 10_000_000
TOO_LONG = (
    f"An extended action has not ended within {MAX_DURATION:,} steps or, under a time limit, "
    f"{_MAX_DURATION_UNDER_A_LIMIT:,}. Give it a termination that it reaches, or put a TimeLimit inside its wrapper."
)

SuccessTest = Callable[[Any, float, dict[str, Any]], bool]
Plan = Iterable[Any]  # the inner env's actions. Each is asked for once the one before it has been taken
E = TypeVar("E", bound="ExtendedActions")


def succeeded(test: SuccessTest | None, observation: object, reward: float, terminated: bool, info: dict) -> bool:
    """Say whether a step reached the goal: by `test`, by `info["is_success"]`, or else by ending with some reward."""
    if not terminated:
        return False
    if test is not None:
        return bool(test(observation, reward, info))
    return bool(info.get("is_success", reward != 0))


def find_extended(env: gym.Env) -> "ExtendedActions | None":
    """Return the outermost wrapper that gives the env macros, options or reflection, or None."""
    return next((wrapper for wrapper in wrappers_of(env) if isinstance(wrapper, ExtendedActions)), None)


def only_extended(env: gym.Env) -> "ExtendedActions | None":
    """Return the one wrapper that extends actions, if there is one."""
    wrapper = find_extended(env)
    if wrapper and find_extended(wrapper.env):
        raise NoTableError("Exact answers take one wrapper that extends actions, not several.")
    return wrapper


def refuse_limit_on_decisions(env: gym.Env) -> None:
    """Exact answers are in primitive steps, so the time limit must count those."""
    if any(limit_set_by(wrapper) and find_extended(wrapper) for wrapper in wrappers_of(env)):
        raise ValueError("This time limit counts decisions. Put TimeLimit inside the wrapper that extends actions.")


def longest_under(time_limit: int | None) -> int:
    """Return the most steps that one extended action may take. It is an error for one to go on beyond them."""
    return min(max(time_limit or 0, MAX_DURATION), _MAX_DURATION_UNDER_A_LIMIT)


def actions_of(env: gym.Env) -> range:
    """Return the numbers of an env's Discrete actions, which need not start at 0."""
    space = env.action_space
    if not isinstance(space, gym.spaces.Discrete):
        raise ValueError(f"This needs a Discrete action space, not {space}.")
    return range(space.start, space.start + space.n)


def count_actions(env: gym.Env) -> int:
    return len(actions_of(env))


def first_action(space: gym.Space) -> int:
    """Return where a Discrete space starts. Users see the env's own numbers, and our arrays count positions from 0."""
    assert isinstance(space, gym.spaces.Discrete)
    return int(space.start)


def box_action(what: str, action: Any, space: gym.Space) -> np.ndarray:
    """Return a user's action, in the shape and the type of a Box."""
    try:
        array = np.array(action, space.dtype).reshape(space.shape)
        if space.contains(array) and np.allclose(array.ravel(), np.ravel(action), rtol=1e-2):
            return array
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(f"{what} must be in {space}, not {action!r:.80}.")


class ExtendedActions(Wrapper):
    """The inner env's actions, then some that run several of them.

    A step returns the plain sum of its rewards, and stops where the episode ends. `info` is the last primitive step's,
    with `duration`, and one entry for each primitive step in `rewards`, `actions` and `observations`. Choosing an
    action that this wrapper masks runs the first one that it allows. Over a Box, the extended actions are the only
    ones.
    """

    def __init__(self, env: gym.Env) -> None:
        super().__init__(env)
        if not isinstance(env.action_space, gym.spaces.Discrete | gym.spaces.Box):
            raise ValueError(f"This needs a Discrete or a Box action space, not {env.action_space}.")
        self.is_over_a_box = isinstance(env.action_space, gym.spaces.Box)
        kept = range(0) if self.is_over_a_box else actions_of(env)
        self._n_inner, self._first = len(kept), kept.start
        inner = find_extended(env)
        self.n_primitives: int = inner.n_primitives if inner else self._n_inner
        self._observation: Any = None
        self._inner_info: dict[str, Any] = {}
        self._inner_mask_method = mask_method(env)
        self._masks = MaskCache()
        self._inner: Any = env.unwrapped
        self._overlay = getattr(self._inner, "_overlay", None) if env.render_mode else None

    def __init_subclass__(cls) -> None:
        """A user's masks may depend on anything, so none is kept."""
        super().__init_subclass__()
        if "own_mask" in vars(cls) and "_current_mask" not in vars(cls):
            cls._current_mask = ExtendedActions._current_mask  # type: ignore[method-assign]

    def _add_actions(self, n_extended: int) -> None:
        self._n_actions = self._n_inner + n_extended
        if not self._n_actions:
            raise ValueError("Over a Box, the macros or options are the only actions, so there must be at least one.")
        self.action_space = gym.spaces.Discrete(self._n_actions, start=self._first)

    def own_mask(self, observation: object) -> np.ndarray:
        """Return a new array with what this wrapper alone allows at an observation, which is None before a reset."""
        raise NotImplementedError

    def _current_mask(self) -> Mask:
        """Return `own_mask` here. A subclass first looks in `_masks`, under a key that has all that it depends on."""
        return self._new_mask(None)

    def _new_mask(self, key: Hashable | None) -> Mask:
        return self._masks.add(key, self.own_mask(self._observation), self._first)

    def _plan(self, action: int) -> Plan:
        """Return the inner actions of an extended action: at least one. `_observation` follows them."""
        raise NotImplementedError

    def planned_steps(self, action: int, observation: object) -> int | None:
        """Return how long an extended action runs from here, or None if only `ending_chance` stops it.

        With the next two methods, it says what `step` does without doing it, for exact evaluation.
        """
        raise NotImplementedError

    def inner_action(self, action: int, steps_left: int | None, observation: object) -> int:
        """Return the position of the inner action that an extended one takes now."""
        raise NotImplementedError

    def ending_chance(self, action: int, observation: object) -> float:
        """Return the probability that it stops after a step that ends here."""
        return 0.0

    def _name(self, action: int) -> str:
        raise NotImplementedError

    def _on_end(self, observation: object, reward: float, terminated: bool, info: dict[str, object]) -> None:
        """This is called with the last primitive step of an episode."""

    def copy_around(self: E, env: gym.Env) -> E:
        """Return a wrapper with the same actions as this one has now, around a copy of the env inside it."""
        twin = copy.copy(self)
        twin.env = env
        twin._leave_original()  # noqa: SLF001 (it is of this class)
        return twin

    def _leave_original(self) -> None:
        """This is called on a shallow copy, to replace what it must not share."""
        self._inner = self.env.unwrapped
        self._inner_mask_method = mask_method(self.env)
        self._masks = MaskCache()

    def _restricted(self, mask: np.ndarray) -> np.ndarray:
        """Return a copy of this wrapper's mask, without what the inner env forbids."""
        mask = mask.copy()
        if self._inner_mask_method or "action_mask" in self._inner_info:
            inner_mask = joined_masks(self._n_inner, self._inner_info, self._inner_mask_method)
            if inner_mask is not None:
                mask[: self._n_inner] &= inner_mask
        return mask

    def action_masks(self) -> np.ndarray:
        if self._observation is None:
            return self.own_mask(None)
        return self._restricted(self._current_mask().allowed)

    def skip_to(self, observation: object) -> None:
        """Go on from an observation that was reached on the table, without `step`."""
        self._observation, self._inner_info = observation, {}

    def reset(self, *, seed: int | None = None, options: dict[str, object] | None = None) -> tuple[Any, dict[str, Any]]:
        if self._overlay:
            self._overlay.action, self._overlay.trail = "", []
        self._observation, self._inner_info = self.env.reset(seed=seed, options=options)
        self._inner_mask_method = mask_method(self.env)
        self.notice_reset(options or {})
        return self._observation, {**self._inner_info, "action_mask": self._restricted(self._current_mask().for_info)}

    def notice_reset(self, options: Mapping[str, object]) -> None:
        """This is called after the inner env's reset, before masks are computed."""

    def _look_up(self, action: int) -> int:
        """Take the slow path of `step`, which says what is wrong with a call."""
        number = self._first + _checks.index("An action", action, self._n_actions, self._first)
        if not (runs := self._current_mask().runs):
            raise ValueError(
                f"No option can start at the observation {self._observation!r:.80}, so there is no action."
            )
        return runs[number]

    def _drawn(self, action: int, plan: Plan) -> Plan:
        """Go through a plan, and leave its name and its trail for `render`."""
        is_extended = action >= self._n_inner
        overlay: Any = self._overlay
        overlay.action, overlay.trail = self._name(action) if is_extended else "", []
        for inner_action in plan:
            if is_extended:
                overlay.trail.append(self._inner.place_of(self._inner.state))
            yield inner_action

    def step(self, action: int) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self._observation is None:
            raise gym.error.ResetNeeded("Call reset before step.")
        try:
            action = self._current_mask().runs[action]
        except (KeyError, TypeError):
            action = self._look_up(action)
        plan = self._plan(action) if action >= self._n_inner else (self._first + action,)
        env, is_stacked = self.env, self.n_primitives < self._n_inner
        rewards: list[float] = []
        actions: list[Any] = []
        observations: list[Any] = []
        total, duration = 0.0, 0
        for inner_action in self._drawn(action, plan) if self._overlay else plan:
            if duration >= MAX_DURATION and duration >= longest_under(time_limit_of(env)):
                raise ValueError(TOO_LONG)
            observation, reward, terminated, truncated, info = env.step(inner_action)
            self._observation = observation
            self._inner_info = info
            if is_stacked:
                check_rewards(info, float(reward))
                rewards += info["rewards"]
                actions += info["actions"]
                observations += info["observations"]
                total, duration = sum(rewards), len(rewards)
            else:
                reward = float(reward)
                total += reward
                duration += 1
                rewards.append(reward)
                actions.append(inner_action)
                observations.append(observation if type(observation) is int else copy_of(observation))
            if terminated or truncated:
                self._on_end(observation, rewards[-1], terminated, info)
                terminated, truncated = bool(terminated), bool(truncated)
                break
        else:
            terminated = truncated = False
        info = info.copy()
        info["action_mask"] = self._restricted(self._current_mask().for_info)
        info["duration"] = duration
        info["rewards"] = rewards
        info["actions"] = actions
        info["observations"] = observations
        return observation, total, terminated, truncated, info


def check_rewards(info: dict[str, Any], reward: float) -> None:
    """Refuse a step whose primitive rewards were changed on their way out."""
    total = sum(info["rewards"])
    if not abs(total - reward) <= 1e-5 * sum(map(abs, info["rewards"])) + 1e-9:
        raise ValueError(
            f'info["rewards"] adds up to {total}, but the reward is {reward}. A wrapper that changes rewards must go '
            "inside MacroActions, OptionActions and Reflection."
        )
