"""The arrays that a run keeps for the report's diagrams."""

from typing import Any

import numpy as np


def macro_extras(model: Any, favourite: int) -> dict[str, np.ndarray]:
    """What the report needs to draw the tree of one macro."""
    macros = model.macro_set
    lengths = macros.lengths[: macros.filled[0]]
    names = getattr(model.env.unwrapped.envs[0].unwrapped, "_action_names", range(macros.n_primitives))
    return {
        "macro_steps": macros.steps[: len(lengths), : lengths.max()].astype(np.int16),
        "macro_lengths": lengths,
        "macro_parents": macros.parents[: len(lengths)],
        "macro_root": np.array(favourite),
        "action_names": np.array(list(map(str, names))),
    }


def landmark_extras(grid: Any, states: np.ndarray, q: np.ndarray) -> dict[str, np.ndarray]:
    """What the report needs to draw landmarks' values and policies."""
    return {"walls": grid.layout.symbols == "#", "landmarks": states, "landmark_q": q.astype(np.float32)}
