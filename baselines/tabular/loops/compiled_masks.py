"""How the compiled loop writes the masks of an env and its action wrapper into a rule's table."""

import numpy as np

from baselines.rule_language.fields import Given
from baselines.rule_language.part import Part
from baselines.rule_language.rule import Rule
from compose_envs.envs import TabularEnv


class Masks(Part):
    """The masks of the action wrapper. These are for an env that has none."""

    def check(self, rule: Rule, n_primitives: int) -> None:
        """This runs before a loop. The compiler may rely on whatever this has checked."""

    def write(self, rule: Rule, row: int, state: int) -> None:
        pass


class FourMoves(Masks):
    """A plain grid's actions. Their number and their mask become constants, so the compiler unrolls the choice."""

    def check(self, rule: Rule, n_primitives: int) -> None:
        if not (rule.has_four_moves and rule.n_actions == 4 and rule.n_primitives == 4 and n_primitives == 4):
            raise ValueError("This rule does not have just four moves.")


class WrapperMasks(Masks):
    actions = Given()

    def write(self, rule: Rule, row: int, state: int) -> None:
        rule.mask_width = max(rule.mask_width, self.actions.n_in_use())
        self.actions.write_mask(rule.allowed[row, : rule.mask_width], state)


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
