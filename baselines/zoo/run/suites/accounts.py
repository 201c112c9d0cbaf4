"""From the referee's accounts of each problem to a run's regret."""

from collections.abc import Iterable, Mapping

import gymnasium as gym
import numpy as np

from baselines.zoo.run.measuring.curves import sum_until
from baselines.zoo.run.measuring.records import Metric, Result
from baselines.zoo.run.suites.referee import Books

METRICS = {
    "geometric_regret": Metric(
        "the geometric mean of the problems' regrets, each of at least one step's cost", kind="geometric"
    ),
    "relative_regret": Metric("regret ÷ the reference's on the same seed, with geometric means", kind="geometric"),
    "regret": Metric("exact regret of finished episodes, plus the cost of every other step of the budget, plus fines"),
    "steps": Metric("primitive steps taken, discovery and pre-training included"),
}
_CURVE_POINTS = 51


def _step_cost(env: gym.Env) -> float:
    return -env.get_wrapper_attr("step_reward") if env.has_wrapper_attr("step_reward") else 1.0


def _regret_until(times: np.ndarray, referee: Books) -> np.ndarray:
    """Every step is charged. A finished episode gets back all that it was charged, but for its regret."""
    step_cost = _step_cost(referee.env)
    refunds = step_cost * np.array(referee.lengths) - referee.regrets
    fines = sum_until(times, *np.reshape(referee.fines, (-1, 2)).T)
    return step_cost * times - sum_until(times, referee.ends, refunds) + fines


def late_regret(referee: Books) -> float:
    """Return the regret of the last tenth of the budget.

    An episode that runs into that tenth is refunded there whole, which could take a near-optimal agent below 0.
    """
    before, at_the_end = _regret_until(np.array([0.9, 1.0]) * referee.budget, referee)
    return max(at_the_end - before, 0.0)


def add_problem(result: Result, name: str, referee: Books, counts: Mapping[str, float]) -> None:
    """Add one problem's regret and other `counts` to the result, under its name and to the totals."""
    times = np.linspace(0, referee.budget, _CURVE_POINTS)
    regret = _regret_until(times, referee)
    result.curves[f"regret/{name}"] = times, regret
    metrics = result.metrics
    for metric, amount in {"regret": regret[-1], **counts}.items():
        metrics[f"{metric}/{name}"] = amount
        metrics[metric] = metrics.get(metric, 0) + amount
    metrics["steps"] = metrics.get("steps", 0) + referee.used
    least = abs(_step_cost(referee.env)) or 1.0  # luck can make a regret negative
    metrics[f"geometric_regret/{name}"] = max(regret[-1], least)


def add_geometric_mean(result: Result, metric: str, problems: Iterable[str]) -> None:
    logarithms = [np.log(result.metrics[f"{metric}/{name}"]) for name in problems]
    result.metrics[metric] = float(np.exp(np.mean(logarithms)))
