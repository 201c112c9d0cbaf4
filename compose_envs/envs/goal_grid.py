from compose_envs.envs.grid import GridEnv


class GoalGridEnv(GridEnv):
    """The grid of LOVR's lifelong setting: the goal stays until a reset moves it.

    Only `obs_type="goal"` tells the agent where the goal is. If the goal moves onto the only start, episodes start on
    any other floor cell. Actions, rewards and arguments are those of [`Grid-v0`](Grid-v0.md).

    ## Reset options
    `goal` moves the goal from now on. `start` holds for one episode or, with `"keep": True`, from now on.
    """

    _always_kept = ("goal",)
    _shows_goal = False
