"""Our action wrappers, as the compiled loop runs them."""

import math

import numpy as np

from baselines.rule_language.choosing import NONE
from baselines.rule_language.fields import Given
from baselines.rule_language.part import Part
from baselines.rule_language.rule import Rule
from compose_envs.envs import TabularEnv
from compose_envs.wrappers import MacroActions, OptionActions, Reflection
from compose_envs.wrappers.extended_actions import ExtendedActions
from compose_envs.wrappers.reflection import ROUNDING, is_far, write_reflection_mask


class CompiledActions(Part):
    """Actions of one step. A subclass says which primitives its longer actions take, and where they are allowed."""

    def check(self, rule: Rule, n_primitives: int) -> None:
        """This runs before a loop. The compiler may rely on whatever this has checked."""

    def write_mask(self, rule: Rule, row: int, state: int) -> None:
        pass

    def planned_steps(self, action: int, state: int) -> int:
        """Return the length of an action, if that is settled when it begins."""
        return 1

    def primitive(self, action: int, steps_taken: int, state: int) -> int:
        return action

    def goes_on(self, action: int, steps_left: int, state: int, rng: np.random.Generator) -> bool:
        return False

    def on_success(self, state: int) -> None:
        pass


class FourMoves(CompiledActions):
    """A plain grid's actions. Their number and their mask become constants, so the compiler unrolls the choice."""

    def check(self, rule: Rule, n_primitives: int) -> None:
        if not (rule.has_four_moves and rule.n_actions == 4 and rule.n_primitives == 4 and n_primitives == 4):
            raise ValueError("This rule does not have just four moves.")


class Macros(CompiledActions):
    macro_set = Given()

    def write_mask(self, rule: Rule, row: int, state: int) -> None:
        n_filled = self.macro_set.filled[0]
        rule.mask_width = max(rule.mask_width, n_filled)
        for action in range(rule.mask_width):
            rule.allowed[row, action] = action < n_filled

    def planned_steps(self, action: int, state: int) -> int:
        return self.macro_set.lengths[action]

    def primitive(self, action: int, steps_taken: int, state: int) -> int:
        return self.macro_set.steps[action, steps_taken]

    def goes_on(self, action: int, steps_left: int, state: int, rng: np.random.Generator) -> bool:
        return steps_left > 0


class Options(CompiledActions):
    n_primitives = Given()
    initiation = Given()
    policy = Given()
    termination = Given()
    allows_primitives = Given()  # for each state

    def write_mask(self, rule: Rule, row: int, state: int) -> None:
        for action in range(self.n_primitives):
            rule.allowed[row, action] = self.allows_primitives[state]
        for option in range(len(self.policy)):
            rule.allowed[row, self.n_primitives + option] = self.initiation[option, state]

    def primitive(self, action: int, steps_taken: int, state: int) -> int:
        return action if action < self.n_primitives else self.policy[action - self.n_primitives, state]

    def goes_on(self, action: int, steps_left: int, state: int, rng: np.random.Generator) -> bool:
        ends = 1.0 if action < self.n_primitives else self.termination[action - self.n_primitives, state]
        return ends == 0 or (ends < 1 and rng.random() >= ends)


class Reflect(CompiledActions):
    n_primitives = Given()
    values = Given()
    policy = Given()
    chosen = Given()
    eta = Given()
    is_lovr2 = Given()

    def landmark(self, action: int) -> int:
        return self.chosen[0] if action == self.n_primitives else action - self.n_primitives - 1

    def distance(self, action: int, state: int) -> float:
        return -self.values[self.landmark(action), state] - ROUNDING

    def write_mask(self, rule: Rule, row: int, state: int) -> None:
        values = self.values[:, state]
        write_reflection_mask(rule.allowed[row], values, self.chosen[0], self.is_lovr2, self.eta, self.n_primitives)

    def planned_steps(self, action: int, state: int) -> int:
        return 1 if action < self.n_primitives else math.ceil(self.distance(action, state))

    def primitive(self, action: int, steps_taken: int, state: int) -> int:
        return action if action < self.n_primitives else self.policy[self.landmark(action), state]

    def goes_on(self, action: int, steps_left: int, state: int, rng: np.random.Generator) -> bool:
        if self.is_lovr2 and action >= self.n_primitives:
            return is_far(self.values[self.landmark(action), state], self.eta)
        return steps_left > 0

    def on_success(self, state: int) -> None:
        if self.chosen[0] == NONE:
            self.chosen[0] = 0
            for landmark in range(len(self.values)):
                if self.values[landmark, state] > self.values[self.chosen[0], state]:
                    self.chosen[0] = landmark


class InnerMasks(Part):
    """The masks of the env under the action wrapper. These forbid nothing."""

    def restrict(self, rule: Rule, row: int, state: int) -> None:
        pass


class StateMasks(InnerMasks):
    state_masks = Given()

    def restrict(self, rule: Rule, row: int, state: int) -> None:
        for action in range(self.state_masks.shape[1]):
            rule.allowed[row, action] &= self.state_masks[state, action]


def inner_masks(env: TabularEnv) -> InnerMasks:
    if env.state_masks is None:
        return InnerMasks()
    masks = np.ascontiguousarray(env.state_masks, bool)
    if masks.shape != (shape := (env.mdp.n_states, env.mdp.n_actions)) or not masks.any(axis=1).all():
        raise ValueError(f"state_masks needs the shape {shape}, and an action in each state.")
    return StateMasks(state_masks=masks)


def compiled_actions(wrapper: ExtendedActions) -> CompiledActions | None:
    """Return the compiled form of a wrapper, or None if it runs Python code of the user's."""
    if type(wrapper) is MacroActions:
        return Macros(macro_set=wrapper.macro_set)
    if type(wrapper) is OptionActions and (tables := wrapper.tables()):
        initiation, policy, termination = tables
        return Options(
            n_primitives=wrapper.n_primitives,
            initiation=initiation,
            policy=policy,
            termination=termination,
            allows_primitives=wrapper.primitives | ~initiation.any(axis=0),
        )
    if type(wrapper) is Reflection and wrapper.landmarks and wrapper.is_success is None:
        return Reflect(
            n_primitives=wrapper.n_primitives,
            values=wrapper.landmarks.values,
            policy=wrapper.landmarks.policy,
            chosen=wrapper.chosen,
            eta=float(wrapper.eta),
            is_lovr2=wrapper.variant == "lovr2",
        )
    return None
