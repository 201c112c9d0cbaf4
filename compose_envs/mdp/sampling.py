"""Compiled draws from a table. They turn a uniform number into the same outcome as `TabularEnv` does."""

import ctypes
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from compose_envs._jit import inline, jit, with_methods
from compose_envs.mdp.table import CONTINUES, Outcomes, Starts


@intrinsic
def _next_double(_: object, function: types.Type, state: types.Type) -> tuple:
    def call(context: object, builder: ir.IRBuilder, signature: object, addresses: list[ir.Value]) -> ir.Value:
        pointer = ir.IntType(8).as_pointer()
        callee = builder.inttoptr(addresses[0], ir.FunctionType(ir.DoubleType(), [pointer]).as_pointer())
        return builder.call(callee, [builder.inttoptr(addresses[1], pointer)])

    return types.float64(function, state), call


@with_methods
class Draws(NamedTuple):
    """A generator's `random`, through its C interface, for brief calls of compiled code. The caller keeps it alive.

    To pass the generator itself takes 35 microseconds, with the care that Ctrl-C then needs.
    """

    function: int
    state: int

    @classmethod
    def of(cls, rng: np.random.Generator) -> "Draws":
        interface: Any = rng.bit_generator.ctypes
        return cls(ctypes.c_void_p.from_buffer(interface.next_double).value or 0, interface.state_address)

    def random(self) -> float:
        return _next_double(self.function, self.state)  # type: ignore[call-arg, arg-type, return-value]


@inline
def pick_outcome(table: Outcomes, first: int, n_more: int, u: float) -> int:
    # Counting instead of breaking out leaves the processor no random branch to mispredict.
    picked = first
    for offset in range(n_more):
        u -= table.probability[np.uintp(first + offset)]
        picked += u >= 0
    return picked


@inline
def pick_start(starts: Starts, u: float) -> int:
    low, high = 0, len(starts.thresholds)
    while low < high:
        middle = (low + high) // 2
        if u < starts.thresholds[middle]:
            high = middle
        else:
            low = middle + 1
    return starts.states[low]


@inline
def draw_outcome(table: Outcomes, state: int, action: int, rng: np.random.Generator) -> np.uintp:
    """Return the index of an outcome. A certain one uses no random number."""
    row = state * table.n_actions + action
    first, last = table.indptr[np.uintp(row)], table.indptr[np.uintp(row + 1)] - 1
    if first < last:  # one episode is a chain of dependent steps, which a predicted branch shortens
        u = rng.random() - table.probability[np.uintp(first)]
        if u >= 0:
            first = pick_outcome(table, first + 1, last - first - 1, u)
    return np.uintp(first)


@inline
def draw_start(starts: Starts, rng: np.random.Generator) -> int:
    return starts.states[0] if len(starts.states) == 1 else pick_start(starts, rng.random())


@jit
def walk(table: Outcomes, starts: Starts, state: int, steps: np.ndarray, rng: np.random.Generator) -> int:
    """Fill `steps` with (state, action, next state, ended) of a random walk. Returns where to go on from."""
    for step in steps:
        action = int(rng.random() * table.n_actions)
        outcome = draw_outcome(table, state, action, rng)
        ended = table.ending[outcome] != CONTINUES
        step[0], step[1], step[2], step[3] = state, action, table.next_state[outcome], ended
        state = draw_start(starts, rng) if ended else table.next_state[outcome]
    return state
