"""The environment classes. `gym.make` is the usual way to get one."""

from compose_envs.envs.tabular import TabularEnv
from compose_envs.envs.tabulated import TabulatedEnv

__all__ = ["TabularEnv", "TabulatedEnv"]
