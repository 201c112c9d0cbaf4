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
    all: dict[str, object]  # after the upgrade, with pickles still as text


def upgrade(stored: dict, replaced: dict[str, object], arguments: Collection[str]) -> Upgrade:
    """Upgrade the attributes of a file, of which the user has `replaced` some, for an agent with these arguments."""
    objects = pickles.unpickled({name: stored[name] for name in stored.keys() - replaced.keys()}) | replaced
    new, retired = models_1.upgraded_attributes(stored, objects) if stored["format_version"] <= 1 else ({}, [])
    if stored["format_version"] <= 2:
        new |= models_2.new_attributes(stored)
        retired += models_2.retired_attributes(stored, arguments)
    return Upgrade(
        objects, new, retired, {name: value for name, value in (stored | new).items() if name not in retired}
    )


def upgraded_tables(arrays: Arrays, own: Arrays) -> Arrays:
    """Return a tabular agent's arrays as its rule keeps them today. `own` are those of the agent that takes them."""
    return models_2.upgraded_tables(models_1.upgraded_tables(arrays, own), own)
