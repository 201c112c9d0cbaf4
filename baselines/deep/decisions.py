"""One step of a `VecEnv`, as arrays with an entry for each env."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from stable_baselines3.common.vec_env import VecEnv, VecNormalize

from baselines.agent_base.masks_and_rewards import MaskReader, primitive_rewards
from baselines.deep.buffers import Observations
from baselines.table_vec_env import TableVecEnv
from compose_envs.wrappers.base import copy_of

Infos = Sequence[dict[str, Any]]


class Decisions(NamedTuple):
    actions: np.ndarray
    observations: Any  # those to go on from, which follow a reset where an episode has ended
    rewards: np.ndarray
    dones: np.ndarray
    infos: Infos
    truncated: np.ndarray
    durations: np.ndarray
    paid: np.ndarray  # the rewards of the primitive steps, one env's after another's, as they were before VecNormalize
    final_masks: np.ndarray  # where the actions have ended
    next_masks: np.ndarray  # for `observations`

    def discounted(self, gamma: float, by_decision: bool) -> tuple[np.ndarray, np.ndarray | float]:
        """Return each action's reward and discount. By decision, they are its last reward and one γ."""
        if len(self.paid) == len(self.durations):
            return self.paid, gamma
        ends = self.durations.cumsum()
        if by_decision:
            return self.paid[ends - 1], gamma
        firsts = ends - self.durations
        delays = np.arange(len(self.paid)) - firsts.repeat(self.durations)
        return np.add.reduceat(self.paid * gamma**delays, firsts), gamma**self.durations

    def with_final_observations(self, batch: Any, normalizer: VecNormalize | None) -> Observations:
        """Return a batch in which the last observation of an episode replaces the first of the next."""
        ended = self.dones.nonzero()[0].tolist()
        batch = copy_of(batch) if ended else batch
        for env in ended:
            final: Any = self.infos[env].get("terminal_observation")
            if final is None:
                continue
            final = normalizer.unnormalize_obs(final) if normalizer else final
            for key, part in batch.items() if isinstance(batch, dict) else [(None, batch)]:
                own = final if key is None else final[key]
                is_inexact = normalizer is not None and part.dtype.kind != "f"  # a 1 may have come back as 0.99999
                part[env] = np.rint(own) if is_inexact else own
        return batch


def decide(env: VecEnv, actions: np.ndarray, reader: MaskReader, normalizer: VecNormalize | None) -> Decisions:
    """Take the actions. Only a `TableVecEnv` without wrappers has arrays to give, and any other a dict for each env."""
    if type(env) is TableVecEnv:
        return _on_a_table(env, actions, reader)
    observations, rewards, dones, infos = env.step(actions)
    dones = np.asarray(dones, bool)
    durations, paid = _primitive_rewards(infos, normalizer.get_original_reward() if normalizer else rewards)
    next_masks = reader.current(infos, dones)
    truncated, final_masks = np.zeros(len(dones), bool), next_masks.copy()
    for ended in dones.nonzero()[0].tolist():
        truncated[ended] = infos[ended].get("TimeLimit.truncated", False)
        final_masks[ended] = reader.final(infos[ended])
    return Decisions(actions, observations, rewards, dones, infos, truncated, durations, paid, final_masks, next_masks)


def _on_a_table(env: TableVecEnv, actions: np.ndarray, reader: MaskReader) -> Decisions:
    observations, rewards, dones, infos = env.step_lazily(actions)
    durations, paid = np.ones(len(dones), np.int64), rewards
    if infos.trace is not None:
        durations, paid = infos.trace.durations, infos.trace.rewards[: infos.trace.bounds[-1]]
    final_masks = next_masks = reader.allowing_all
    if infos.masks is not None and infos.next_masks is not None:
        final_masks, next_masks = infos.masks | infos.step.terminated[:, None], infos.next_masks
    truncated = dones & ~infos.step.terminated
    return Decisions(actions, observations, rewards, dones, infos, truncated, durations, paid, final_masks, next_masks)


def _primitive_rewards(infos: Infos, rewards: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the durations, and the rewards of all primitive steps."""
    durations = [info.get("duration") if "rewards" in info else None for info in infos]
    if durations.count(None) == len(infos):
        if np.isfinite(rewards).all():
            return np.ones(len(infos), np.int64), rewards
    elif None not in durations:
        lists = [info["rewards"] for info in infos]
        lengths, paid = _joined(lists)
        if lengths.min() > 0 and (lengths == durations).all():
            errors = np.abs(np.add.reduceat(paid, lengths.cumsum() - lengths) - rewards)
            if (errors < 1e-9 + 1e-6 * np.abs(rewards)).all():
                return lengths, paid
    return _joined(list(map(primitive_rewards, infos, rewards.tolist())))  # which says what is wrong, if anything is


def _joined(lists: list[list[float]]) -> tuple[np.ndarray, np.ndarray]:
    return np.fromiter(map(len, lists), np.int64), np.fromiter(itertools.chain.from_iterable(lists), float)
