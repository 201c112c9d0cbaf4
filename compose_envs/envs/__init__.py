"""The environment classes. `gym.make` is the usual way to get one."""

from compose_envs.envs.tabular import TabularEnv

__all__ = ["TabularEnv"]
