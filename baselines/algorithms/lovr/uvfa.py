"""A universal value function approximator (Schaul et al. 2015), as the transfer baseline of Denis (2019)."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from baselines.algorithms.lovr.parts.pretrained_dqn import Pretrained
from baselines.deep.smdp_dqn import Env, Policy
from compose_envs import _checks
from compose_envs.envs.grid import GridEnv
from compose_envs.solver.hitting import toward
from compose_envs.solver.optimal_values import solve


def _pair(observation: ArrayLike, goal: ArrayLike) -> np.ndarray:
    return np.concatenate([np.atleast_1d(observation), np.atleast_1d(goal)], axis=-1)


class _WithGoal(gym.ObservationWrapper, gym.utils.RecordConstructorArgs):
    """Appends what the agent would observe at the goal: as more channels of an image, or more entries."""

    def __init__(self, env: gym.Env) -> None:
        gym.utils.RecordConstructorArgs.__init__(self)
        gym.ObservationWrapper.__init__(self, env)
        space: Any = env.observation_space
        if isinstance(space, spaces.Box):
            self.observation_space = spaces.Box(0, 255, (*space.shape[:2], 2 * space.shape[2]), np.uint8)
        else:
            sizes = space.n if isinstance(space, spaces.Discrete) else space.nvec
            self.observation_space = spaces.MultiDiscrete(_pair(sizes, sizes))

    def observation(self, observation: ArrayLike) -> np.ndarray:
        grid: Any = self.unwrapped
        return _pair(observation, grid.observation_at(grid.goal))


class UVFA(Pretrained):
    """One DQN for all goals, which sees the goal beside the observation. Phase I fits it on the landmarks as goals.

    It is fitted to the exact values, and takes the arguments of `LOVRDQN` but for `phase_one_steps`.

    :param carry: keep the weights and the replay buffer from task to task. If false, each task starts from Phase I's
        weights.
    """

    _fitted = "phase_one_net"

    def __init__(self, policy: Policy, env: Env, *args: object, carry: bool = True, **kwargs: Any) -> None:
        if kwargs.get("phase_one_steps") is not None:
            _checks.no_effect("phase_one_steps", "UVFA is always fitted to the exact values")
        self.carry = _checks.flag("carry", carry)
        super().__init__(policy, env, *args, **kwargs)

    def _setup_model(self) -> None:
        super()._setup_model()
        self.phase_one_net = self.policy.make_q_net()

    def add_wrapper(self, env: gym.Env) -> gym.Env:
        self.landmarks.check_fits(env)
        return _WithGoal(env)

    def _phase_one(self, grid: GridEnv, observations: np.ndarray) -> float:
        """The targets are discounted like Phase II's, unlike the landmarks' own step counts."""
        goals, world = self.landmarks.states, grid.goal_free_mdp
        pairs = np.array([_pair(observation, observations[goal]) for goal in goals for observation in observations])
        q = np.concatenate([solve(toward(world, goal, world.n_states), self.gamma).q for goal in goals])
        error = self._fit(self.phase_one_net, pairs, q)
        self._restart(self.phase_one_net.state_dict())
        return error

    def _on_new_task(self, new_goal: bool) -> None:
        self._on_reset()
        if new_goal and not self.carry:
            self._restart(self.phase_one_net.state_dict())
