from collections.abc import Mapping
from typing import Any

import numpy as np

from compose_envs import _checks
from compose_envs.envs.gait_dynamics import Word, WordTree, random_words, renumbered
from compose_envs.envs.grid import GridEnv
from compose_envs.envs.tabular import TabularEnv
from compose_envs.grid import drawing
from compose_envs.grid.layout import MOVE_NAMES, Cell
from compose_envs.grid.reading import Map, load_layout
from compose_envs.mdp.table import TabularMDP

MAX_PRIMITIVES = 64
MAX_WORD_LENGTH = 32


def _shortest_and_longest(word_lengths: object) -> tuple[int, int]:
    ends = word_lengths
    if isinstance(ends, range) and ends.step == 1:
        ends = ends.start, ends.stop - 1
    if not (isinstance(ends, tuple | list) and len(ends) == 2):
        raise ValueError(f"word_lengths is a pair (shortest, longest), such as (3, 5), not {word_lengths!r}.")
    shortest = _checks.count("The shortest of word_lengths", ends[0], 1, MAX_WORD_LENGTH)
    return shortest, _checks.count("The longest of word_lengths", ends[1], shortest, MAX_WORD_LENGTH)


class GaitEnv(TabularEnv):
    """Walk to a goal, where one move takes a *word*: a sequence of primitive actions.

    Four secret words mean up, right, down and left, and none is the beginning of another. Finishing a word moves the
    agent by one cell. A primitive that fits no word undoes the word so far. The words are the same in every cell, so
    macros can pay here, while a flat learner has to find them again and again.

    The state is the cell and the word so far. The observation is its number, shuffled so that it gives nothing away.
    For analysis, the unwrapped env has `words`, `cell_of(state)` and `prefix_of(state)`.

    ## Actions
    The primitives, from 0 to `n_primitives` - 1.

    ## Rewards
    -1 for each primitive. A hazard ends the episode, and costs enough that dying is never the best plan.

    ## Arguments
    - `layout`, `legend`: the [map](../maps.md), by default `"maze:11x11:0"`.
    - `n_primitives`: from 2 to 64, by default 4.
    - `word_lengths`: the shortest and the longest length of a word, by default (3, 5) and at most 32. A Python `range`
      works too.
    - `gait_seed`: decides the words and the numbers of the states.
    - `slip`: the probability that one of the other primitives is taken.

    ## Reset options
    `start`, a state, for one episode or, with `"keep": True`, from now on.
    """

    metadata = {"render_modes": ["rgb_array", "ansi"], "render_fps": 8}

    def __init__(
        self,
        layout: Map = "maze:11x11:0",
        n_primitives: int = 4,
        word_lengths: tuple[int, int] | range = (3, 5),
        gait_seed: int = 0,
        slip: float = 0.0,
        legend: Mapping[str, str] | None = None,
        render_mode: str | None = None,
    ) -> None:
        n_primitives = _checks.count("n_primitives", n_primitives, 2, MAX_PRIMITIVES)
        shortest, longest = _shortest_and_longest(word_lengths)
        rng = np.random.default_rng([_checks.count("gait_seed", gait_seed, 0), 5])
        self.slip = _checks.number("slip", slip, 0, 1)
        self.maze = load_layout(layout, legend)
        self.words = random_words(len(MOVE_NAMES), n_primitives, shortest, longest, rng)
        self._tree = WordTree(self.words, n_primitives)
        table = self._table(longest)
        self._unshuffled = rng.permutation(table.n_states)
        super().__init__(renumbered(table, self._unshuffled), render_mode)

    def _table(self, longest_word: int) -> TabularMDP:
        if not len(self.maze.marked("!")):
            return self._tree.product(GridEnv(self.maze).mdp, self.slip)
        from compose_envs.solver.optimal_values import deterrent

        def build(penalty: float) -> TabularMDP:
            return self._tree.product(GridEnv(self.maze, hazard_reward=penalty).mdp, self.slip)

        return build(deterrent(build, -longest_word * len(self.maze.cells)))

    def _place_and_node(self, state: int) -> tuple[int, int]:
        unshuffled = int(self._unshuffled[_checks.index("A state", state, self.mdp.n_states)])
        return divmod(unshuffled, len(self._tree.prefixes))

    def place_of(self, state: int) -> int:
        return self._place_and_node(state)[0]

    def cell_of(self, state: int) -> Cell:
        return self.maze.cell_of(self.place_of(state))

    def prefix_of(self, state: int) -> Word:
        """Return the word so far."""
        return self._tree.prefixes[self._place_and_node(state)[1]]

    def _draw(self) -> Any:
        prefix = self.prefix_of(self.state)
        named_words = zip(MOVE_NAMES, self.words, strict=True)
        possible = [name for name, word in named_words if word[: len(prefix)] == prefix]
        spelt = ("" if self.mdp.n_actions <= 10 else " ").join(map(str, prefix))
        caption = f"word: {spelt}_    may become {', '.join(possible)}"
        return self._draw_map(self.maze, {"G": (self.maze.labels["G"], drawing.GOAL)}, caption)
