from typing import Any

from compose_envs import _checks
from compose_envs.envs.tabular import TabularEnv
from compose_envs.grid import drawing
from compose_envs.grid.reading import load_layout
from compose_envs.mdp.table import TabularMDP


class ChainEnv(TabularEnv):
    """The chain of Denis (2019, Chapter 2), where a small, sure reward hides a large one at the far end.

    ## Actions
    0 (left) returns to the first state. 1 (right) moves on, or with probability `slip` returns to the first state.

    ## Rewards
    1 for going left, -1 for slipping back, and `goal_reward` for reaching the last state, which ends the episode.
    Going left pays for ever, so `solve` needs a horizon or a gamma below 1.

    ## Arguments
    `n_states` (6), `slip` (0.1) and `goal_reward` (1e8; with 10 and γ = 0.95, always going left is optimal).

    ## Reset options
    `start`, a state, for one episode or, with `"keep": True`, from now on.
    """

    metadata = {"render_modes": ["rgb_array", "ansi"], "render_fps": 4}
    action_names = ("left", "right")

    def __init__(
        self, n_states: int = 6, slip: float = 0.1, goal_reward: float = 1e8, render_mode: str | None = None
    ) -> None:
        last = _checks.count("n_states", n_states, 2, 100_000) - 1
        slip, goal_reward = _checks.number("slip", slip, 0, 1), _checks.number("goal_reward", goal_reward)
        transitions = [
            [[(1.0, 0, 1.0, False)], [(1 - slip, to, goal_reward * (to == last), to == last), (slip, 0, -1.0, False)]]
            for to in range(1, last + 1)
        ]
        transitions.append([[(1.0, last, 0.0, True)]] * 2)
        super().__init__(TabularMDP.from_transitions(transitions), render_mode)

    def _draw(self) -> Any:
        layout = load_layout(["." * (self.mdp.n_states - 1) + "G"])
        return self._draw_map(layout, {"G": (layout.labels["G"], drawing.GOAL)}, f"state {self.state}")
