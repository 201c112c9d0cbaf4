"""Solving an env, over its primitive actions or over its options."""

import gymnasium as gym

from compose_envs import _checks, _interrupts
from compose_envs.mdp.table import TabularMDP
from compose_envs.options import smdp
from compose_envs.solver import optimal_values
from compose_envs.solver.optimal_values import Solution


def solve(
    env_or_mdp: gym.Env | TabularMDP, gamma: float = 1.0, horizon: int | None = None, actions: str | None = None
) -> Solution:
    """Solve a finite env exactly. `gamma` and `horizon` count primitive steps, and its time limit plays no part.

    Values that differ only by rounding are ties. The policy takes the first of the best actions, unless it would then
    circle where another leads to the end.

    Undiscounted and without a horizon, a state may have no finite value, and a start in one is a `ValueError`. It is
    -inf if no policy is sure to end the episode or to reach a loop without rewards, +inf if a loop that pays can be
    reached, and NaN if staying in a loop whose rewards average zero could beat leaving it.

    :param actions: on an env with `OptionActions`, what to plan with. With "primitives", `q` has their columns alone.
        With "all" or "options", it has one for each of the env's actions, with -inf where that is not allowed.
        "options" allows primitives only where no option can start. The default is "primitives", unless the wrapper has
        `primitives=False`.
    """
    if actions is None:
        actions = "options" if smdp.masks_primitives(env_or_mdp) else "primitives"
    _checks.choice("actions", actions, ["primitives", "options", "all"])
    with _interrupts.reliable():
        if actions == "primitives":
            return optimal_values.solve(env_or_mdp, gamma, horizon)
        primitives = actions == "all" and not smdp.masks_primitives(env_or_mdp)
        return smdp.solve(env_or_mdp, gamma, horizon, primitives)
