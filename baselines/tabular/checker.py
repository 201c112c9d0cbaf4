"""`check_rule`: running a rule through the contract, as Gymnasium's `check_env` does for an env."""

import io
from collections.abc import Callable
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from baselines.rule_compiler.compiling import RuleError
from baselines.rule_language.calls import MaskError
from baselines.tabular.tabular_agent import TabularAgent, as_agent_class
from compose_envs.envs.grid import GridEnv
from compose_envs.wrappers import MacroActions, Option, OptionActions

_STEPS = 150
_MAP = ["S...", ".#!.", "...G"]
_ROUNDING = "They may round a sum, a power or a 32-bit float differently, and then break a tie differently."
_UNSEEDED = "Random numbers must come from self.random, and all that the rule remembers must be a Table or a Variable."


def _grid(slip: float = 0.0) -> gym.Env:
    return gym.make("Compose/Grid-v0", layout=_MAP, slip=slip, max_episode_steps=20)


def _room() -> gym.Env:
    return gym.make("Compose/Room-v0", layout=["A..", ".#.", "..B"], tasks=["A", "A > B"], max_episode_steps=20)


_WORLDS: dict[str, Callable[[], gym.Env]] = {
    "a grid with slip and a hazard": lambda: _grid(slip=0.2),
    "a room with Dict observations": _room,
    "a grid with macros, and an empty slot": lambda: MacroActions(_grid(), [[1, 1], [2, 2, 1]], capacity=3),
    "a grid with options that are masked in places": lambda: OptionActions(
        _grid(), [Option({0, 1, 2}, 1, 0.5), Option({0, 4}, 2, {7})]
    ),
}


def check_rule(agent: type, env: Callable[[], gym.Env] | None = None, **arguments: object) -> list[str]:
    """Raise a `RuleError` if a rule breaks the contract. An error of the rule's own is raised with its line.

    The rule must learn the same tables as plain Python, stepped and compiled. It must obey masks, be left alone by
    tests and predictions, and go on after `save` and `load` as it would have. Whether it learns well is not checked.

    :param agent: a subclass of `TabularAgent`, or of `Rule`.
    :param env: a function that makes the env to check on. By default there are four small worlds, and those that the
        agent's constructor refuses are left out.
    :param arguments: for the agent's constructor.
    :return: a description of each world that was used.
    """
    agent = as_agent_class(agent)
    if not (isinstance(agent, type) and issubclass(agent, TabularAgent)):
        raise ValueError(f"check_rule takes a subclass of TabularAgent or of Rule, not {agent!r}.")
    if env is not None and not callable(env):
        raise ValueError("env must be a function that makes an env, such as lambda: gym.make(...).")
    checked, refusals = [], []
    for world, make_env in ({"your env": env} if env else _WORLDS).items():
        trial = _Trial(agent, make_env, world, arguments)
        try:
            trial.new_agent()
        except ValueError as refusal:
            refusals.append(refusal)
            continue
        try:
            trial.run()
        except MaskError as error:
            raise RuleError(f"On {world}: {error}") from error
        checked.append(world)
    if not checked:
        raise refusals[0]
    return checked


class _Trial(NamedTuple):
    """The checks on one world."""

    agent: type[TabularAgent]
    make_env: Callable[[], gym.Env]
    world: str
    arguments: dict[str, Any]

    def new_agent(self, **mode: bool) -> TabularAgent:
        arguments: dict[str, Any] = {"seed": 0} | self.arguments | mode
        return self.agent("TablePolicy", self.make_env(), **arguments)

    def run(self) -> None:
        plain = self.live(debug=True)  # first, since here a wrong index shows its line
        stepped = self.live(compiled=False)
        self.compare(stepped, self.live(compiled=False), f"two runs with one seed differ. {_UNSEEDED}")
        self.compare(plain, stepped, f"plain Python and compiled code differ. {_ROUNDING}", same=_is_close)
        self.compare(stepped, self.live(), "the two loops differ. A `greedy` marked @memoryless may have a memory.")
        self.check_tests_change_nothing()
        self.check_saving()

    def live(self, **mode: bool) -> dict[str, np.ndarray]:
        """Live a short life, with tests and a new goal. Return the tables and the tests' lengths."""
        model = self.new_agent(**mode).learn(_STEPS)
        steps = [model.test(2, limit=15).steps]
        if self.make_env in _WORLDS.values():  # the episodes of another env might never end
            steps.append(model.learn_episodes(4, test_every=2, test_limit=15).tests.steps)  # type: ignore[union-attr]
            if isinstance(model.gym_env().unwrapped, GridEnv):
                model.new_task(goal=(0, 3))
        model.learn(_STEPS, reset_num_timesteps=False)
        return model.tables.arrays | {"steps of the greedy tests": np.concatenate(steps)}

    def check_tests_change_nothing(self) -> None:
        left_alone, tested = self.new_agent(), self.new_agent()
        for _ in range(3):
            left_alone.learn(_STEPS // 3, reset_num_timesteps=False)
            tested.learn(_STEPS // 3, reset_num_timesteps=False)
            tested.test(limit=15)
            tested.predict(tested.last_observation, deterministic=True)
        self.compare(
            _learnt(left_alone),
            _learnt(tested),
            'greedy tests change what is learnt. `greedy` may change only what has lasts="episode".',
        )

    def check_saving(self) -> None:
        model = self.new_agent().learn(_STEPS)
        model.save(file := io.BytesIO())
        loaded = self.agent.load(file, self.make_env())
        self.compare(model.tables.arrays, loaded.tables.arrays, "a loaded model differs from the saved one.")
        for one in (model, loaded):
            one.set_random_seed(1)
            one.learn(_STEPS)
        self.compare(_learnt(model), _learnt(loaded), f"a loaded model goes on differently. {_UNSEEDED}")

    def compare(
        self, one: dict[str, np.ndarray], other: dict[str, np.ndarray], fault: str, same: Callable = np.array_equal
    ) -> None:
        different = [name for name in one if not same(one[name], other[name])]
        if different:
            raise RuleError(f"On {self.world}, {fault} The difference is in: {', '.join(different)}.")


def _is_close(one: np.ndarray, other: np.ndarray) -> bool:
    if one.dtype.kind != "f":
        return np.array_equal(one, other)
    tolerance = 1000 * np.finfo(one.dtype).eps
    return one.shape == other.shape and np.allclose(one, other, rtol=tolerance, atol=tolerance)


def _learnt(model: TabularAgent) -> dict[str, np.ndarray]:
    """Leave out what a test may change: its own random numbers, and the masks that it has seen."""
    seen_in_tests = ("spare_random_state", "allowed", "mask_width")
    return {name: array for name, array in model.tables.arrays.items() if name not in seen_in_tests}
