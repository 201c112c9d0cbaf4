"""How a rule is called. Both loops and the plain-Python mode go through these, so they keep one contract."""

import numpy as np

from baselines.rule_language.choosing import NONE
from baselines.rule_language.experience import Experience
from baselines.rule_language.rule import Rule


class MaskError(ValueError):
    pass


def _obeying_mask(rule: Rule, row: int, action: int) -> int:
    if action < 0 or action >= rule.n_actions:
        raise IndexError("The rule chose an action that does not exist.")
    if rule.checks_masks and not rule.allowed[row, action]:
        raise MaskError("The rule chose an action that the mask forbids. Choose among those of self.mask(row).")
    return action


def act(rule: Rule, row: int) -> int:
    return _obeying_mask(rule, row, rule.act(row))


def greedy(rule: Rule, row: int) -> int:
    return _obeying_mask(rule, row, rule.greedy(row))


def forget_episode(rule: Rule) -> None:
    for word in range(len(rule.episode_memory)):
        rule.episode_memory[word] = rule.blank_episode_memory[word]


def learn(
    rule: Rule,
    row: int,
    action: int,
    next_row: int,
    terminated: bool,
    truncated: bool,
    success: bool,
    duration: int,
    rows: np.ndarray,
    actions: np.ndarray,
    rewards: np.ndarray,
) -> None:
    reward = rewards[0]
    for k in range(1, duration):
        reward += rewards[k]
    rule.learn(
        Experience(row, action, reward, next_row, terminated, truncated, success, duration, rows, actions, rewards)
    )
    if terminated or truncated:
        rule.episodes += 1
        rule.end_episode()
        forget_episode(rule)


def switch_between_training_and_test(rule: Rule) -> None:
    """A test starts with a blank memory and has its own random numbers, and leaves nothing to the next episode."""
    rule.random.switch_stream()
    forget_episode(rule)


def greedy_actions(rule: Rule, rows: np.ndarray, actions: np.ndarray, has_memory: bool) -> None:
    """Write the action at each row, as if an episode began there."""
    for k in range(len(rows)):
        if has_memory:
            forget_episode(rule)
        actions[k] = 0 if rows[k] == NONE else greedy(rule, rows[k])
