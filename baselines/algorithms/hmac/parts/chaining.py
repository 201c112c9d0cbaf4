"""HMAC's chaining rule (Denis 2019, Chapter 2), for the tabular and the deep agent alike."""

from baselines.rules import NONE, MacroSet


def _matches(macros: MacroSet, action: int, first: int, second: int, length: int) -> bool:
    head = macros.lengths[first]
    if macros.lengths[action] != length:
        return False
    for k in range(length):
        if macros.steps[action, k] != (macros.steps[first, k] if k < head else macros.steps[second, k - head]):
            return False
    return True


def chain(macros: MacroSet, first: int, second: int, ran: int) -> tuple[int, bool]:
    """Return the action that runs `first`, then `ran` steps of `second`, and whether it has just been added.

    Macros are compared unrolled. The action is NONE if the macro would be too long, or every slot is taken.
    """
    head, slot = macros.lengths[first], macros.filled[0]
    length = head + ran
    for action in range(macros.n_primitives, slot):
        if _matches(macros, action, first, second, length):
            return action, False
    if slot == len(macros.lengths) or length > macros.steps.shape[1]:
        return NONE, False
    for k in range(length):
        macros.steps[slot, k] = macros.steps[first, k] if k < head else macros.steps[second, k - head]
    macros.lengths[slot], macros.parents[slot, 0], macros.parents[slot, 1] = length, first, second
    macros.filled[0] += 1
    return slot, True
