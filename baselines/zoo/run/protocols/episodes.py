"""One task for a number of episodes, with greedy tests: HMAC's grid experiment."""

from typing import Any

import numpy as np

from baselines.agent_base.macro_owner import MacroOwner
from baselines.zoo.config.schema import Count, Model, Run
from baselines.zoo.run.building import models, trial
from baselines.zoo.run.building.envs import make_env, on_recorded_env
from baselines.zoo.run.building.interfaces import HasMacros
from baselines.zoo.run.measuring import playing
from baselines.zoo.run.measuring.curves import binned
from baselines.zoo.run.measuring.extras import macro_extras
from baselines.zoo.run.protocols import Result
from compose_envs.envs.grid import GridEnv
from compose_envs.solver.evaluation import evaluate
from compose_envs.solver.optimal_values import solve
from compose_envs.wrappers import RecordRegret

METRICS = {
    "regret": "training steps above the exact optimum",
    "steps": "training steps",
    "early_steps": "steps in the first 10 episodes",
    "cost": "regret, plus `decision_cost` for each decision",
    "greedy_steps_100": "steps of the greedy test after 100 episodes",
    "greedy_steps_final": "steps of the last greedy test",
    "decisions_final": "decisions in the last greedy test",
    "macros": "macros learnt",
    "optimal": "share of seeds whose final greedy policy is optimal from every start (with slip: within a tenth of "
    "the optimum's steps, over 1,000 tests)",
}
CURVES = {
    "train_steps": ("episode", "steps in a training episode"),
    "test_steps": ("episode", "steps in a greedy test"),
}
_TESTS_WITH_SLIP = 1000
_SNAPSHOTS = (0.05, 0.2, 0.5, 0.7, 1.0)  # of the training, as in Figure A.1


class Settings(Model):
    episodes: Count = 1000
    test_every: Count = 50
    test_limit: Count = 500
    decision_cost: float = 0.0


def check(run: Run) -> None:
    trial.check_tabular(run, GridEnv)


def _decision_points(model: Any, run: Run, limit: int) -> np.ndarray:
    """A greedy path, as rows of (row, column, whether a decision was made there)."""
    with make_env(run.env, 0, max_episode_steps=limit) as plain:
        env = model.wrap_env(plain)
        state, _ = env.reset(seed=0)
        _, infos = playing.play(model, env)
    points, cell_of = [], env.unwrapped.cell_of
    for info in infos:
        points += [(*cell_of(at), k == 0) for k, at in enumerate([state, *info["observations"][:-1]])]
        state = info["observations"][-1]
    return np.array([*points, (*cell_of(state), False)], np.int16)


def _is_optimal(model: Any, grid: Any, limit: int) -> bool:
    """Without slip, the greedy policy must earn the optimum from every start.

    With slip, it may fall short on average by a tenth of the steps that an optimal policy takes.
    """
    mdp, solution = grid.mdp, solve(grid)
    if not mdp.deterministic:
        step_costs = mdp._replace(reward=np.ones_like(mdp.reward))
        starts = mdp.start > 0
        best_steps = mdp.start[starts] @ evaluate(step_costs, solution.policy)[starts]
        return model.test(_TESTS_WITH_SLIP, limit).returns.mean() >= solution.start_value - 0.1 * best_steps
    for start in np.flatnonzero(mdp.start):
        model.new_task(start=grid.cell_of(start))
        if model.test(1, limit).returns[0] < solution.v[start] - 1e-6:
            return False
    return True


@on_recorded_env
def run(run: Run, env: RecordRegret, seed: int) -> Result:
    settings = Settings(**run.settings)
    grid: Any = env.unwrapped
    model, every = models.build(run, env, seed), min(settings.test_every, settings.episodes)
    has_one_path = grid.obs_type == "index" and len(grid.mdp.starts.states) == 1
    draws = seed == 0 and has_one_path and isinstance(model, MacroOwner)
    stops = [
        *(max(round(share * settings.episodes / every), 1) * every for share in _SNAPSHOTS[:-1]),
        settings.episodes,
    ]
    parts, extras = [], {}
    for stop in sorted({min(stop, settings.episodes) for stop in stops}):
        parts.append(model.learn_episodes(stop - len(env.regrets), every, settings.test_limit))
        if draws:
            extras[f"path/{stop}"] = _decision_points(model, run, settings.test_limit)
    tests = np.concatenate([part.tests.steps for part in parts])
    metrics = {
        "regret": sum(env.regrets),
        "steps": sum(env.lengths),
        "early_steps": sum(env.lengths[:10]),
        "cost": sum(env.regrets) + settings.decision_cost * sum(part.decisions.sum() for part in parts),
        "greedy_steps_100": tests[min(max(100 // every, 1), len(tests)) - 1],
        "greedy_steps_final": tests[-1],
        "decisions_final": np.concatenate([part.tests.decisions for part in parts])[-1],
        "optimal": _is_optimal(model, grid, settings.test_limit),
    }
    if isinstance(model, HasMacros):
        metrics["macros"] = len(model.macros)
    if draws:
        first = int(model.predict(grid.mdp.starts.states[0], deterministic=True)[0])
        extras |= macro_extras(model, first) | {
            "walls": grid.layout.symbols == "#",
            "goal": np.array(grid.goal),
        }
    curves = {
        "train_steps": binned(env.lengths, max(settings.episodes // 100, 1)),
        "test_steps": (every * np.arange(1, len(tests) + 1), tests),
    }
    return Result(metrics, curves, extras)
