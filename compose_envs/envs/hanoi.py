import itertools
from typing import Any

import numpy as np

from compose_envs import _checks
from compose_envs.envs.tabular import TabularEnv
from compose_envs.grid import drawing
from compose_envs.mdp.table import SUCCESS, TabularMDP, freeze, mask_of, uniform

MAX_DISKS = 12
N_PEGS = 3
MOVES = tuple(itertools.permutations(range(N_PEGS), 2))  # from a peg, to a peg


def _pegs_of(states: np.ndarray, n_disks: int) -> np.ndarray:
    """Return the pegs as [state, disk], with the smallest disk first."""
    return states[:, None] // N_PEGS ** np.arange(n_disks) % N_PEGS


def _next_states(n_disks: int) -> np.ndarray:
    """Return the next states as [state, action]. A move against the rules stays put."""
    states = np.arange(N_PEGS**n_disks)
    pegs = _pegs_of(states, n_disks)
    top = [np.where(pegs == peg, np.arange(n_disks), n_disks).min(axis=1) for peg in range(N_PEGS)]
    changes = [(top[source] < top[target]) * (target - source) * N_PEGS ** top[source] for source, target in MOVES]
    return states[:, None] + np.column_stack(changes)


class HanoiEnv(TabularEnv):
    """The Towers of Hanoi. Move all disks from peg 0 to peg 2, and never put a disk on a smaller one.

    With n disks there are 3ⁿ states, and the shortest solution has 2ⁿ - 1 moves. Written in base 3, the observation
    gives each disk's peg, with the smallest disk as the last digit.

    ## Actions
    Move the top disk of one peg to another: 0 is 0→1, 1 is 0→2, 2 is 1→0, 3 is 1→2, 4 is 2→0 and 5 is 2→1.
    `action_masks()` and `info["action_mask"]` say which moves are legal. An illegal one changes nothing.

    ## Rewards
    -1 a step, legal or not.

    ## Arguments
    `n_disks`: from 1 to 12, by default 4. With more than 9, pass a larger `max_episode_steps` too.

    ## Reset options
    `start`, a state, for one episode or, with `"keep": True`, from now on.
    """

    metadata = {"render_modes": ["rgb_array", "ansi"], "render_fps": 4}
    action_names = tuple(f"{source} to {target}" for source, target in MOVES)

    def __init__(self, n_disks: int = 4, render_mode: str | None = None) -> None:
        self.n_disks = _checks.count("n_disks", n_disks, 1, MAX_DISKS)
        next_states = _next_states(self.n_disks)
        n_states, size = len(next_states), next_states.size
        moves = TabularMDP(
            len(MOVES),
            indptr=np.arange(size + 1),
            probability=np.ones(size),
            next_state=next_states.ravel(),
            reward=np.full(size, -1.0),
            ending=np.zeros(size),
            start=uniform(n_states, [0]),
        )
        super().__init__(moves.ending_at(mask_of(n_states, [n_states - 1]), SUCCESS), render_mode)
        self.state_masks = freeze(next_states != np.arange(n_states)[:, None])

    def towers_of(self, state: int) -> list[list[int]]:
        """Return the sizes of the disks on each peg, from the bottom up. The smallest is 1."""
        (pegs,) = _pegs_of(np.array([_checks.index("A state", state, self.mdp.n_states)]), self.n_disks)
        return [(np.flatnonzero(pegs == peg)[::-1] + 1).tolist() for peg in range(N_PEGS)]

    def _draw(self) -> Any:
        towers = self.towers_of(self.state)
        if self.render_mode == "rgb_array":
            return drawing.draw_towers(towers, f"state {self.state}", self._overlay)
        lines = [" ".join([f"{peg} |", *map(str, tower)]) for peg, tower in enumerate(towers)]
        return "\n".join(filter(None, [*lines, self._overlay.task, self._overlay.action])) + "\n"
