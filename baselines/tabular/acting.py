"""What a tabular agent knows of observations and masks, and the actions and values that it gives for them."""

from typing import TYPE_CHECKING, Any

import numpy as np

from baselines.agent_base.agent import Agent
from baselines.agent_base.feedback import checked_mask
from baselines.rule_compiler.rule_runner import Runner
from baselines.rule_language import calls
from baselines.rule_language.choosing import NONE
from baselines.tabular.row_index import RowIndex
from baselines.tabular.tables import Tables
from compose_envs.envs import TabularEnv
from compose_envs.wrappers.extended import first_action


class Acting(Agent if TYPE_CHECKING else object):  # type: ignore[misc]
    """A part of `TabularAgent`."""

    row_index: RowIndex
    tables: Tables
    runner: Runner
    n_actions: int
    plans_in_act: bool

    def row_of(self, observation: Any) -> int:
        """The row of one observation. A context that is new gets its rows."""
        row = self.row_index.add(observation)
        if len(self.row_index.contexts) > self.tables.n_contexts:
            self.tables.resize(2 * self.tables.n_contexts)
        return row

    def table_env(self) -> TabularEnv | None:
        """The `TabularEnv` under the wrappers, if there is one and the agent sees its own observations."""
        inner = self.env.envs[0].unwrapped if self.steps_in_process else None  # type: ignore[union-attr]
        return inner if isinstance(inner, TabularEnv) and inner.observation_space == self.observation_space else None

    def state_rows(self) -> np.ndarray:
        """The row of each state of the env's table. It is -1 in a context that has not been seen."""
        if (inner := self.table_env()) is not None:
            return self.row_index.rows_of_states(inner)
        if not self.row_index.is_discrete:
            raise ValueError("This needs Discrete observations, or one of our finite envs.")
        return np.arange(self.row_index.block)

    def note_mask(self, row: int, mask: np.ndarray) -> None:
        arrays = self.tables.arrays
        arrays["allowed"][row] = mask
        last_allowed = len(mask) - 1 - mask[::-1].argmax()
        arrays["mask_width"][0] = max(arrays["mask_width"][0], last_allowed + 1)

    def updated_mask(self, row: int, mask: np.ndarray) -> np.ndarray:
        """Override this if the agent's own wrapper may allow other actions now than when it gave `mask`."""
        return mask

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = False,
        action_masks: Any = None,
    ) -> tuple[np.ndarray, Any]:
        """Without `action_masks`, it uses the mask last seen with this observation. Training is not disturbed.

        If the rule's `greedy` has a memory, that is returned as the state. Pass it back, as for a recurrent policy.
        """
        flat, is_batch = self.row_index.flatten(observation)
        rows = self.row_index.rows(flat)
        masks: Any = [None] * len(rows)
        if action_masks is not None:
            masks = np.broadcast_to(checked_mask(action_masks, self.n_actions), (len(rows), self.n_actions))
        memories = self._memories(len(rows), state, episode_start)
        choose = calls.greedy if deterministic or self.plans_in_act else calls.act
        actions = np.empty(len(rows), np.int64)
        with self.runner.testing():
            for k, (row, mask) in enumerate(zip(rows.tolist(), masks, strict=True)):
                self.tables.episode_memory[:] = memories[k]
                actions[k] = self._choose(choose, row, mask)
                if self.runner.has_memory:
                    memories[k] = self.tables.episode_memory
        actions += first_action(self.action_space)
        return (actions if is_batch else actions.squeeze(0)), (memories,) if self.runner.has_memory else state

    def _memories(self, size: int, state: Any, episode_start: Any) -> np.ndarray:
        blank = self.tables.blank_episode_memory
        blanks = np.broadcast_to(blank, (size, len(blank)))
        if not self.runner.has_memory:
            return blanks
        if state is None:
            return blanks.copy()
        starts_anew = np.zeros(size, bool) if episode_start is None else np.asarray(episode_start, bool)
        return np.where(starts_anew.reshape(-1, 1), blanks, state[0])

    def _choose(self, choose: Any, row: int, mask: np.ndarray | None) -> int:
        if row == NONE:
            return 0 if mask is None else int(mask.argmax())
        allowed, width = self.tables.arrays["allowed"], self.tables.arrays["mask_width"]
        last_seen, last_width = allowed[row].copy(), width[0]
        try:
            self.note_mask(row, self.updated_mask(row, last_seen) if mask is None else mask)
            return self.runner.call(choose, row)
        finally:
            allowed[row], width[0] = last_seen, last_width

    def q_values(self, observation: Any) -> np.ndarray:
        """Every action's value, for one observation or a batch. It is NaN in a context that has not been seen."""
        flat, is_batch = self.row_index.flatten(observation)
        rule, unseen = self.current_rule(), np.full(self.n_actions, np.nan)
        values = np.array([unseen if row == NONE else rule.action_values(row) for row in self.row_index.rows(flat)])
        return values if is_batch else values[0]

    @property
    def q_table(self) -> np.ndarray:
        """The live table `q`, as `[row, action]`. Over a `Dict`, it has rows for each context seen so far."""
        return self.current_rule().q[: len(self.row_index.contexts) * self.row_index.block]

    def greedy_policy(self) -> np.ndarray:
        """The greedy action in each state of the env's table, as `compose_envs.evaluate` takes it."""
        return first_action(self.action_space) + self.runner.greedy_actions(self.state_rows())

    def current_rule(self) -> Any:
        """The rule as a plain Python object, on the live arrays. Ask again after training, which may replace them."""
        self.runner.refresh()
        return self.runner.rule

    def run_compiled(self, function: Any, *arguments: Any) -> None:
        """Call `function(rule, *arguments)`, compiled like the rule. It gives its results by filling arrays."""
        self.runner.refresh()
        self.runner.call_any(function, *arguments)
