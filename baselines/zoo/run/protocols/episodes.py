"""One task for a number of episodes, with greedy tests: HMAC's grid experiment."""

from typing import cast

import numpy as np

from baselines.agent_base.macro_owner import MacroOwner
from baselines.tabular.tabular_agent import TabularAgent
from baselines.zoo.config.schema import Count, Model, Run
from baselines.zoo.run.building import dry_run, models
from baselines.zoo.run.building.algorithm_interfaces import HasMacros
from baselines.zoo.run.building.envs import make_env, on_recorded_env
from baselines.zoo.run.measuring import playing
from baselines.zoo.run.measuring.curves import binned
from baselines.zoo.run.measuring.picture_data import macro_extras
from baselines.zoo.run.measuring.records import Metric, Result
from compose_envs.envs.grid import GridEnv
from compose_envs.solver.evaluation import evaluate
from compose_envs.solver.optimal_values import solve
from compose_envs.wrappers import RecordRegret

METRICS = {
    "regret": Metric("training steps above the exact optimum"),
    "steps": Metric("training steps"),
    "early_steps": Metric("steps in the first 10 episodes"),
    "cost": Metric("regret, plus `decision_cost` for each decision"),
    "greedy_steps_100": Metric("steps of the greedy test after 100 episodes"),
    "greedy_steps_final": Metric("steps of the last greedy test"),
    "decisions_final": Metric("decisions in the last greedy test"),
    "macros": Metric("macros learnt"),
    "optimal": Metric(
        "share of seeds whose final greedy policy is optimal from every start (with slip: within a tenth of "
        "the optimum's steps, over 1,000 tests)",
        "higher",
        "share of seeds",
    ),
}
CURVES = {
    "train_steps": ("episode", "steps in a training episode"),
    "test_steps": ("episode", "steps in a greedy test"),
}
_TESTS_WITH_SLIP = 1000
_SNAPSHOTS = (0.05, 0.2, 0.5, 0.7)  # shares of the training, as in Figure A.1


class Settings(Model):
    episodes: Count = 1000
    test_every: Count = 50
    test_limit: Count = 500
    decision_cost: float = 0.0

    @property
    def period(self) -> int:
        """The episodes from one test to the next, such that there is at least one test."""
        return min(self.test_every, self.episodes)

    @property
    def snapshots(self) -> list[int]:
        """The episodes after which a path is kept. All but the last are followed by a test."""
        stops = (max(round(share * self.episodes / self.period), 1) * self.period for share in _SNAPSHOTS)
        return [*sorted({stop for stop in stops if stop < self.episodes}), self.episodes]


def check(run: Run) -> None:
    dry_run.check_tabular(run, GridEnv)


def _decision_points(model: TabularAgent, run: Run, limit: int) -> np.ndarray:
    """Return a greedy path, as rows of (row, column, whether a decision was made there)."""
    with make_env(run.env, 0, max_episode_steps=limit) as plain:
        env = model.wrap_env(plain)
        state, _ = env.reset(seed=0)
        _, infos = playing.play(model, env)
    cell_of = env.get_wrapper_attr("cell_of")
    points = []
    for info in infos:
        points += [(*cell_of(at), k == 0) for k, at in enumerate([state, *info["observations"][:-1]])]
        state = info["observations"][-1]
    return np.array([*points, (*cell_of(state), False)], np.int16)


def _is_optimal(model: TabularAgent, grid: GridEnv, limit: int) -> bool:
    """Without slip, the greedy policy must earn the optimum from every start.

    With slip, it may fall short on average by a tenth of the steps that an optimal policy takes.
    """
    mdp = grid.mdp
    solution = solve(grid)
    if not mdp.deterministic:
        step_costs = mdp._replace(reward=np.ones_like(mdp.reward))
        starts = mdp.start > 0
        best_steps = mdp.start[starts] @ evaluate(step_costs, solution.policy)[starts]
        return model.test(_TESTS_WITH_SLIP, limit).returns.mean() >= solution.start_value - 0.1 * best_steps
    for start in np.flatnonzero(mdp.start).tolist():
        model.new_task(start=grid.cell_of(start))
        if model.test(1, limit).returns[0] < solution.v[start] - 1e-6:
            return False
    return True


def _metrics(env: RecordRegret, decisions: int, test_steps: np.ndarray, settings: Settings) -> dict[str, float]:
    tests_in_100_episodes = np.clip(100 // settings.period, 1, len(test_steps))
    return {
        "regret": sum(env.regrets),
        "steps": sum(env.lengths),
        "early_steps": sum(env.lengths[:10]),
        "cost": sum(env.regrets) + settings.decision_cost * decisions,
        "greedy_steps_100": test_steps[tests_in_100_episodes - 1],
        "greedy_steps_final": test_steps[-1],
    }


@on_recorded_env
def run(run: Run, env: RecordRegret, seed: int) -> Result:
    settings = Settings(**run.settings)
    grid = cast(GridEnv, env.unwrapped)
    model = models.build(run, env, seed)
    starts = grid.mdp.starts.states
    has_one_path = grid.obs_type == "index" and len(starts) == 1
    is_drawn = seed == 0 and has_one_path and isinstance(model, MacroOwner)

    parts = []
    extras = {}
    for stop in settings.snapshots:
        parts.append(model.learn_episodes(stop - len(env.regrets), settings.period, settings.test_limit))
        if is_drawn:
            extras[f"path/{stop}"] = _decision_points(model, run, settings.test_limit)

    test_steps = np.concatenate([part.tests.steps for part in parts])
    metrics = _metrics(env, sum(part.decisions.sum() for part in parts), test_steps, settings)
    metrics["decisions_final"] = np.concatenate([part.tests.decisions for part in parts])[-1]
    metrics["optimal"] = _is_optimal(model, grid, settings.test_limit)
    if isinstance(model, HasMacros):
        metrics["macros"] = len(model.macros)
    if is_drawn:
        extras |= macro_extras(model, starts[0])
        extras |= {"walls": grid.layout.symbols == "#", "goal": np.array(grid.goal)}
    curves = {
        "train_steps": binned(env.lengths, max(settings.episodes // 100, 1)),
        "test_steps": (settings.period * np.arange(1, len(test_steps) + 1), test_steps),
    }
    return Result(metrics, curves, extras)
