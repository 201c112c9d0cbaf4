"""The one way in which a stored model reaches the migrations."""

from collections.abc import Collection
from typing import NamedTuple

from baselines.migrations import models_1, models_2, pickles
from baselines.migrations.models_1 import Arrays


class Upgrade(NamedTuple):
    """What `load` must do to the attributes of a file."""

    objects: dict[str, object]  # these stand in for pickles
    new: dict[str, object]  # the file lacks these, or has other values
    retired: list[str]


def upgrade(stored: dict, replaced: dict[str, object], arguments: Collection[str]) -> Upgrade:
    """Upgrade the attributes of a file, of which the user has `replaced` some, for an agent with these arguments."""
    kept = {name: value for name, value in stored.items() if name not in replaced}
    objects = {name: pickles.decoded(value) for name, value in kept.items() if pickles.is_beyond_sb3(value)} | replaced
    new, retired = models_1.upgraded_attributes(stored) if stored["format_version"] <= 1 else ({}, [])
    if stored["format_version"] <= 2:
        retired += models_2.retired_attributes(stored | new, arguments)
        new |= models_2.new_attributes(stored | new)
    return Upgrade(objects, new, retired)


def upgraded_tables(arrays: Arrays, own: Arrays) -> Arrays:
    """Return a tabular agent's arrays as its rule keeps them today. `own` are those of the agent that takes them."""
    return models_2.upgraded_tables(models_1.upgraded_tables(arrays, own), own)
