"""Reading the folders of results, and of trained models, of format version 1.

They may have the protocol `suite`, which had a score of its own, and the key `is_reference`. A claim was the
experimenter's own if its `source` began with "our" or "my".
"""

from pathlib import Path
from typing import Any

import numpy as np

from baselines.catalogue import ALGORITHMS

_OTHER_RULES = "These runs had the rules of an earlier release, which gave our agents some advantages."
_STEP_COSTS = {"Compose/Room-v0": 0.05, "Compose/RandomRoom-v0": 0.05}  # by default. Elsewhere a step counted as 1


def stored_folder(path: Path) -> Path:
    """The name of a Windows device, such as `aux`, now gets an underscore, which a stored folder may lack."""
    bare = path.with_name(path.name.removeprefix("_"))
    return bare if bare.is_dir() else path


def upgraded_config(stored: dict[str, Any]) -> dict[str, Any]:
    """Bring the contents of a config.yaml up to date, in place, and return them."""
    if stored["format_version"] == 1 and "run" in stored:
        _upgrade_run(stored["run"])
    elif stored["format_version"] == 1:
        _upgrade_experiment(stored["experiment"])
    return stored


def _upgrade_run(run: dict[str, Any]) -> None:
    """`train` may have been given one of our agents by a module that has moved, and have kept that file's text."""
    module, _, name = run["algo"].rpartition(":")
    if module.startswith("baselines.") and any(name == known.class_name for known in ALGORITHMS.values()):
        run.update(algo=f"baselines:{name}", source=None)


def _upgrade_experiment(experiment: dict[str, Any]) -> None:
    for arm in experiment["arms"].values():
        if arm.pop("is_reference", False) and arm["algo"] != "no-options":
            arm["is_flat_planner"] = True
    for claim in experiment.get("claims", ()):
        if claim.get("source", "").lower().startswith(("our ", "my ")):
            claim["note"] = claim.pop("source")
    if experiment.get("protocol") == "suite":
        experiment["protocol"] = "fair-suite"
        experiment["summary"] = f"{experiment.get('summary', '')} {_OTHER_RULES}".strip()
        for figure in experiment.get("figures", ()):
            if figure["kind"] == "scores":
                figure.update(kind="relative", arms=[])


def _step_cost(env: str | dict[str, Any]) -> float:
    env = {"id": env} if isinstance(env, str) else env
    return abs(env.get("kwargs", {}).get("step_reward", _STEP_COSTS.get(env["id"], 1))) or 1


def upgraded_metrics(metrics: dict[str, float], settings: dict[str, Any]) -> dict[str, float]:
    """Add the geometric regrets, from which relative regret follows, to a suite's run that has none."""
    if "geometric_regret" in metrics or "problems" not in settings:
        return metrics
    regrets = {
        f"geometric_regret/{name}": max(metrics[f"regret/{name}"], _step_cost(problem["env"]))
        for name, problem in settings["problems"].items()
    }
    return metrics | regrets | {"geometric_regret": float(np.exp(np.log(list(regrets.values())).mean()))}
