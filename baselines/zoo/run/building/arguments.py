"""The arguments that a config may give to a class."""

from baselines.agent_base.constructor import constructor_defaults


def parameters(cls: type) -> list[str]:
    """All that the constructor takes, but for the seed, which is the run's."""
    return [name for name in constructor_defaults(cls) if name != "seed"]
