"""The one way in which a stored model reaches the migrations."""

from collections.abc import Collection

from baselines.migrations import models_1, models_2, pickles
from baselines.migrations.models_1 import Arrays, Values


def upgrade(stored: dict, replaced: Values, arguments: Collection[str]) -> tuple[Values, Values, list[str]]:
    """Return the objects that stand in for a file's pickles, its new attributes, and those that no longer exist.

    The user has `replaced` some attributes, and the agent now takes these `arguments`.
    """
    kept = {name: value for name, value in stored.items() if name not in replaced}
    objects = {name: pickles.decoded(value) for name, value in kept.items() if pickles.is_beyond_sb3(value)} | replaced
    new, retired = models_1.upgraded_attributes(stored) if stored["format_version"] <= 1 else ({}, [])
    if stored["format_version"] <= 2:
        retired += models_2.retired_attributes(stored | new, arguments)
        new |= models_2.new_attributes(stored | new)
    return objects, new, retired


def upgraded_tables(arrays: Arrays, own: Arrays) -> Arrays:
    """Return a tabular agent's arrays as its rule keeps them today. `own` are those of the agent that takes them."""
    return models_2.upgraded_tables(models_1.upgraded_tables(arrays, own), own)
