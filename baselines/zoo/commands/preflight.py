"""Checking an experiment before any of it runs."""

import gymnasium as gym

from baselines.zoo.config.schema import Experiment, Run
from baselines.zoo.report import validation
from baselines.zoo.run import importer, protocols


def check(experiment: Experiment, runs: dict[str, Run]) -> None:
    """Refuse whatever would fail later, by building each arm's env and agent."""
    place = experiment.name
    try:
        validation.check_names(experiment)
        validation.check_effects(experiment)
        for name, run in runs.items():
            place = f"{experiment.name}, arm {name}"
            with importer.importing(run):
                protocols.get(experiment.protocol).check(run)
    except (ValueError, TypeError, AssertionError, gym.error.Error) as error:
        raise ValueError(f"{place}: {error}") from None
