from typing import Any

from compose_envs import _checks
from compose_envs.envs.letter_levels import LetterLevels, LetterView
from compose_envs.envs.observations import Observer
from compose_envs.envs.tabular import TabularEnv
from compose_envs.grid import drawing
from compose_envs.grid.generators import LABELS, n_sequences, random_tasks
from compose_envs.grid.layout import MOVE_NAMES
from compose_envs.mdp.table import TabularMDP, uniform
from compose_envs.tabulation.search import Levels, seeds_of
from compose_envs.tasks.machine import RewardMachine
from compose_envs.tasks.product import MAX_PRODUCT_STATES
from compose_envs.tasks.task_set import Tasks, TaskSet

_USUAL_REWARDS = (-0.01, 1.0)
_N_COMPOSITE = 34


class LettersEnv(TabularEnv):
    """Composite tasks on thousands of maps, seen from the agent. Only a learner that generalises does well here.

    A map is a square whose edges wrap around, with letters at random places, as in the letter world of Vaezipoor et al.
    (2021). A *level* is a map and a task, and each episode draws one. A level's number is the seed of its map, and the
    levels take the tasks in turn. So other `levels` with the same tasks make a test of generalisation.

    ## Observations
    - `obs_type="augmented"`, the default, is a `Dict` for a `MultiInputPolicy`. Its `observation` is the map, with the
      agent in the middle, as zeros and ones by [row, column, letter]. `task` is the task's number, and `progress` has
      the letters that have been ticked off. The agent is not told what the task asks for.
    - `"awaited"` has the [letters that the task is waiting for](../generalisation.md), and those that it must avoid, in
      place of `task` and `progress`.
    - `"pixels"` is like the default, but its `observation` is an image with a colour for each letter.
    - `"index"` is the state's number, for tabular agents.

    ## Actions
    0 up, 1 right, 2 down, 3 left.

    ## Rewards
    `step_reward` (-0.01) a step. The end of the whole task adds `success_reward` (1). A letter that the task had to
    avoid ends the episode, and costs more than playing on ever could. A reward machine pays its own rewards instead.

    ## Arguments
    - `levels`: a list of numbers, or a count n for the levels from 0 to n - 1. A thousand take about 200,000 states.
    - `size`: the map's height and width.
    - `n_letters`: up to 24 letters, A, B, … without G and S. A map has `copies` of each.
    - `tasks`: a list of [task strings](../tasks.md) and [reward machines](../reward-machines.md), or a dict from those
      to weights. By default there is a task for each letter, and `n_composite` sequences of two to four letters, which
      `task_seed` decides. There are 34 of those, or as many as the letters allow.

    ## Reset options
    `level`, `task` or `start`, a state. Each holds for one episode or, with `"keep": True`, from now on. `task` is a
    task's number or text, a list of those, or a dict from them to weights.
    """

    metadata = {"render_modes": ["rgb_array", "ansi"], "render_fps": 4}
    action_names = MOVE_NAMES
    obs_types = ("augmented", "awaited", "pixels", "index")
    _options = ("level", "task", "start")

    def __init__(
        self,
        levels: Levels = 2000,
        size: int = 7,
        n_letters: int = 6,
        copies: int = 2,
        tasks: Tasks | None = None,
        n_composite: int | None = None,
        task_seed: int = 0,
        obs_type: str = "augmented",
        step_reward: float = _USUAL_REWARDS[0],
        success_reward: float = _USUAL_REWARDS[1],
        render_mode: str | None = None,
    ) -> None:
        self.obs_type = _checks.choice("obs_type", obs_type, self.obs_types)
        self.step_reward = _checks.number("step_reward", step_reward)
        self.success_reward = _checks.number("success_reward", success_reward)
        letters = list(LABELS[: _checks.count("n_letters", n_letters, 1, len(LABELS))])
        if tasks is None:
            tasks = _generated_tasks(letters, n_composite, _checks.count("task_seed", task_seed, 0))
        elif n_composite is not None or task_seed:
            _checks.no_effect("n_composite or task_seed", "tasks replaces the generated ones")
        self.task_set = TaskSet(tasks, letters)
        if self.task_set.has_only_machines and (step_reward, success_reward) != _USUAL_REWARDS:
            _checks.no_effect("step_reward or success_reward", "a reward machine pays its own rewards")
        size = _checks.count("size", size, 2, 1000)
        self.levels = list(dict.fromkeys(seeds_of(levels, MAX_PRODUCT_STATES // size**2)))
        self._pool = LetterLevels(self.levels, size, _checks.count("copies", copies), self.task_set)
        super().__init__(self._pool.table(self.step_reward, self.success_reward), render_mode)

    @property
    def tasks(self) -> list[str | RewardMachine]:
        return list(self.task_set.given)

    def _observer(self) -> Observer | None:
        return None if self.obs_type == "index" else LetterView(self._pool, self.obs_type)

    def _table_for(self, picks: dict[str, Any]) -> TabularMDP:
        if len(picks) > 1:
            raise ValueError("Pick one of a level, a task and a start.")
        if "task" in picks:
            return self.usual_mdp._replace(start=self._pool.start(self.task_set.weights_of(picks["task"])))
        if "level" not in picks:
            return super()._table_for(picks)
        if picks["level"] not in self.levels:
            raise ValueError(f"Level {picks['level']!r} is not in the table, whose levels are {self.levels!r:.200}.")
        first = self._pool.first_states[self.levels.index(picks["level"])]
        return self.usual_mdp._replace(start=uniform(self.usual_mdp.n_states, first))

    def place_of(self, state: int) -> int:
        return state % self._pool.n_cells

    def _draw(self) -> Any:
        layout, (task, progress) = self._pool.layout_at(self.state), self._pool.context_at(self.state)
        return self._draw_map(layout, *drawing.task_view(self.task_set, task, progress, layout.labels))


def _generated_tasks(letters: list[str], n_composite: int | None, seed: int) -> list[str]:
    if n_composite is None:
        n_composite = min(_N_COMPOSITE, n_sequences(len(letters)))
    return random_tasks(letters, n_composite, seed)
