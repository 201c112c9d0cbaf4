"""Exact judgements of a greedy policy on a composite env without slip."""

from typing import cast

import gymnasium as gym
import numpy as np

from baselines.zoo.config.schema import Run
from baselines.zoo.run.building import dry_run
from baselines.zoo.run.building.algorithm_interfaces import HasModules
from compose_envs.envs.room import RoomEnv
from compose_envs.mdp.table import CONTINUES, SUCCESS
from compose_envs.solver.optimal_values import solve


def check(run: Run) -> None:
    model = dry_run.check_tabular(run, RoomEnv)
    room = model.env.envs[0].unwrapped
    seen = ["augmented"] if isinstance(model, HasModules) else ["augmented", "index"]
    if room.slip or room.obs_type not in seen:
        raise ValueError(f"The protocol {run.protocol} needs no slip, and the obs_type {' or '.join(seen)}.")


class Judge:
    def __init__(self, env: gym.Env) -> None:
        self.room = cast(RoomEnv, env.unwrapped)
        self.mdp = self.room.usual_mdp
        self.stages = self.room.stages
        self.n_cells = len(self.room.layout.cells)
        self.starts = self.mdp.starts.states
        self.shortest = self.lengths(solve(self.mdp).policy)
        self._looping_start = int(self.starts[0])

    def _moves(self, policy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        taken = np.arange(len(policy)) * self.mdp.n_actions + policy
        return self.mdp.next_state[taken], self.mdp.ending[taken]

    def lengths(self, policy: np.ndarray) -> np.ndarray:
        """Return the steps to success from each state, or inf, by following paths in strides that double."""
        after, ending = self._moves(policy)
        sink = len(policy)
        after = np.append(np.where(ending == SUCCESS, sink, after), sink)
        steps = np.append(np.ones(sink), 0.0)
        after[:-1][(ending != SUCCESS) & (ending != CONTINUES)] = sink
        steps[:-1][(ending != SUCCESS) & (ending != CONTINUES)] = np.inf
        for _ in range(self.stages.states_in_the_largest_task.bit_length()):
            steps, after = steps + steps[after], after[after]
        return np.where(after == sink, steps, np.inf)[:-1]

    def share_shortest(self, policy: np.ndarray, starts: np.ndarray | None = None) -> float:
        starts = self.starts if starts is None else starts
        return float(np.mean(self.lengths(policy)[starts] == self.shortest[starts]))

    def path_ratio(self, policy: np.ndarray, cut: float) -> float:
        """Return the mean length of greedy paths, each at most `cut`, over that of the shortest."""
        return float(np.minimum(self.lengths(policy)[self.starts], cut).mean() / self.shortest[self.starts].mean())

    def within(self, policy: np.ndarray, ratio: float) -> bool:
        """Tell whether `path_ratio` is at most `ratio`. A start that looped last time usually settles it at once."""
        state, seen = self._looping_start, set()
        while state not in seen and self.mdp.ending[taken := state * self.mdp.n_actions + policy[state]] == CONTINUES:
            seen.add(state)
            state = int(self.mdp.next_state[taken])
        if state in seen:
            return False
        lengths = self.lengths(policy)[self.starts]
        self._looping_start = int(self.starts[lengths.argmax()])
        return bool(lengths.mean() <= ratio * self.shortest[self.starts].mean())

    def path(self, policy: np.ndarray, state: int, limit: int = 60) -> list[int]:
        (after, ending), states = self._moves(policy), [state]
        while ending[states[-1]] == CONTINUES and len(states) < limit:
            states.append(int(after[states[-1]]))
        return states

    def decomposed(self, model: HasModules, policy: np.ndarray, task: int | None = None) -> bool:
        """Tell whether each goal has its own module, which every stage (of `task`) that waits for just that goal picks.

        A gate that sees position is judged where the greedy paths go.
        """
        (after, ending), visited, front = self._moves(policy), np.zeros(len(policy), bool), self.starts
        while len(front):
            visited[front] = True
            front = np.unique(after[front[ending[front] == CONTINUES]])
            front = front[~visited[front]]
        modules = model.state_modules().reshape(-1, self.n_cells)
        pairs = set()
        for context, picks, seen in zip(self.stages.contexts, modules, visited.reshape(modules.shape), strict=True):
            goals = self.room.task_set[context[0]].awaited(context[1])
            if len(goals) == 1 and task in (None, context[0]):
                pairs |= {(*goals, module) for module in (picks[seen] if seen.any() else picks).tolist()}
        owners = {module for _, module in pairs}
        return -1 not in owners and len(pairs) == len(owners) == len({goal for goal, _ in pairs})
