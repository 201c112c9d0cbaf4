"""The arrays that a run keeps for the report's diagrams."""

import numpy as np

from baselines.agent_base.macro_owner import MacroOwner
from compose_envs.envs.grid import GridEnv


def macro_extras(model: MacroOwner, start: np.ndarray) -> dict[str, np.ndarray]:
    """Return what the report needs to draw the tree of the macro that the model takes at the observation `start`."""
    macros = model.macro_set
    lengths = macros.lengths[: macros.filled[0]]
    names = getattr(model.wrapped_envs[0].unwrapped, "action_names", range(macros.n_primitives))
    return {
        "macro_steps": macros.steps[: len(lengths), : lengths.max()].astype(np.int16),
        "macro_lengths": lengths,
        "macro_parents": macros.parents[: len(lengths)],
        "macro_root": np.array(int(model.predict(start, deterministic=True)[0])),
        "action_names": np.array(list(map(str, names))),
    }


def landmark_extras(grid: GridEnv, states: np.ndarray, q: np.ndarray) -> dict[str, np.ndarray]:
    """Return what the report needs to draw landmarks' values and policies."""
    return {"walls": grid.layout.symbols == "#", "landmarks": states, "landmark_q": q.astype(np.float32)}
