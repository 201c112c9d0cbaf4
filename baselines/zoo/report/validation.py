"""Refusing an experiment whose report could not be made as it asks."""

from baselines.zoo.config.schema import Experiment
from baselines.zoo.report import figure_kinds
from baselines.zoo.run import protocols
from compose_envs import _checks


def _metrics_named(experiment: Experiment) -> list[str]:
    checked = [one.metric for one in experiment.measures]
    required = [metric for arm in experiment.arms.values() for metric in arm.require]
    return [*experiment.metrics, *checked, *required]


def check_names(experiment: Experiment) -> None:
    """Refuse a metric, an arm, a curve or a kind of figure that does not exist."""
    protocol = protocols.get(experiment.protocol)
    for metric in _metrics_named(experiment):
        _checks.choice("metric", metric.partition("/")[0], protocol.METRICS)
    for arm in [name for one in experiment.measures for name in one.arms]:
        _checks.choice("arm", arm, experiment.arms)
    if experiment.highlight:
        _checks.choice("curve", experiment.highlight.curve, protocol.CURVES)
        for arm in experiment.highlight.arms:
            _checks.choice("arm", arm, experiment.arms)
    for figure in experiment.figures:
        _checks.choice("kind of figure", figure.kind, figure_kinds.KINDS)
        for name in figure.of:
            _checks.choice("curve or metric", name, protocol.CURVES if figure.kind == "curves" else protocol.METRICS)
        for arm in figure.arms:
            _checks.choice("arm", arm, experiment.arms)


def check_effects(experiment: Experiment) -> None:
    """Refuse what is valid, but would be ignored."""
    for metric in _metrics_named(experiment):
        if "/" in metric:
            _checks.choice("problem", metric.partition("/")[2], experiment.settings.get("problems", ()))
    if any(one.against in ([], "") for one in experiment.measures):
        raise ValueError("A check's `against` names no arm.")
    if experiment.is_suite and experiment.env:
        raise ValueError("A suite has no `env` of its own. Each of its problems has one.")
    for name, arm in experiment.arms.items():
        if (arm.is_flat_planner or arm.is_flat_learner) and not experiment.is_suite:
            raise ValueError(f"The protocol {experiment.protocol} has no reference, so {name} cannot be one.")
    for figure in experiment.figures:
        figure_kinds.check(figure, experiment.protocol)
