"""Exact models of options, the standard ways to discover them, and pictures. docs/options.md is the tutorial."""

from compose_envs.options.diffusion import diffusion_time
from compose_envs.options.graph import sample_transitions
from compose_envs.options.multi_time import OptionModel, option_model
from compose_envs.options.pictures import draw_option, draw_values, draw_visits
from compose_envs.options.spectral import covering_options, eigenoptions
from compose_envs.options.subgoals import betweenness_options, hallway_options, random_options

__all__ = [
    "OptionModel",
    "betweenness_options",
    "covering_options",
    "diffusion_time",
    "draw_option",
    "draw_values",
    "draw_visits",
    "eigenoptions",
    "hallway_options",
    "option_model",
    "random_options",
    "sample_transitions",
]
