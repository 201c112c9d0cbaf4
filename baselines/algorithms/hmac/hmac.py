"""Hierarchical macro action chaining (Denis 2019, Chapter 2). docs/hmac.md says where it departs from the text."""

from typing import Any

from stable_baselines3.common.type_aliases import GymEnv, Schedule

from baselines.algorithms.hmac.parts.chaining import chain
from baselines.algorithms.hmac.parts.macro_agent import MacroAgent, MacroRule
from baselines.rules import NONE, Experience, Given, Parameter, Variable, discounted, unchecked, value_range
from compose_envs import _checks


@unchecked
class HMACRule(MacroRule):
    gamma = 0.95
    seed_values = Parameter(True)
    chains_whole_actions = Given()
    chains_only_if_better = Given()

    last_row = Variable(NONE, int, lasts="episode")
    last_reward = Variable(lasts="episode")  # discounted
    last_discount = Variable(lasts="episode")  # γ^duration

    def learn(self, experience: Experience) -> None:
        MacroRule.learn(self, experience)
        reward, discount = discounted(experience, self.gamma)
        if experience.success and self.last_action != NONE:
            self.chain_last_two(experience, self.last_reward + self.last_discount * reward)
        self.last_row = experience.row
        self.last_action = experience.action
        self.last_reward = reward
        self.last_discount = discount

    def chain_last_two(self, experience: Experience, pair_return: float) -> None:
        """Follow lines 15 to 21 of A.1.1."""
        row = self.last_row
        if self.chains_only_if_better and pair_return <= self.value(row):
            return
        steps_of_second = experience.duration
        if self.chains_whole_actions:
            steps_of_second = self.macro_set.lengths[experience.action]
        macro, is_new = chain(self.macro_set, self.last_action, experience.action, steps_of_second)
        if is_new:
            self.allow_everywhere(macro)
        if macro == NONE or not self.seed_values:
            return
        if is_new:
            least_initial_value, _ = self.q_init
            self.make_worst_everywhere(macro, least_initial_value)
        if is_new or (self.chains_only_if_better and pair_return > self.q[row, macro]):
            self.q[row, macro] = pair_return


class HMAC(MacroAgent):
    """Q-learning that chains its last two decisions into a macro at each goal. It takes `QLearning`'s arguments.

    :param variant: "hmac"; "literal", the pseudo-code of A.1.1 with its ε test put right; or "intra", which also
        learns from the primitives in a macro, and chains only what beats the best value known.
    :param seed_values: give a new macro the return just seen where it began, and the least value everywhere else. If
        false, and in the literal variant, it has `q_init` everywhere.
    :param capacity: the number of macro slots. When they are full, chaining stops.
    :param max_length: the most primitive steps in a macro.
    """

    rule = HMACRule

    def __init__(
        self,
        policy: str,
        env: GymEnv | str | None,
        *args: float | Schedule,
        variant: str = "hmac",
        seed_values: bool = True,
        capacity: int = 1024,
        **kwargs: Any,
    ) -> None:
        self.variant = _checks.choice("variant", variant, ["hmac", "literal", "intra"])
        kwargs["seed_values"] = _checks.flag("seed_values", seed_values) and variant != "literal"
        kwargs.setdefault("discount", "once" if variant == "literal" else "duration")
        kwargs.setdefault("intra", variant == "intra")
        if kwargs["seed_values"]:
            least_initial_value, _ = value_range("q_init", kwargs.get("q_init", 0.0))
            kwargs.setdefault("option_init", least_initial_value)
        super().__init__(policy, env, *args, capacity=capacity, **kwargs)

    @property
    def chains_whole_actions(self) -> bool:
        """Say whether a macro gets even the steps that the goal cut off."""
        return self.variant == "literal"

    @property
    def chains_only_if_better(self) -> bool:
        """Say whether a new macro has to beat the best value where it begins."""
        return self.variant == "intra"
