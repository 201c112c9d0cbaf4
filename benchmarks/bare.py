"""The peers that have no library: Q-learning as a plain NumPy loop, and as a bare numba loop."""

import numba
import numpy as np


def numpy_loop(env, steps):
    rng, q = np.random.default_rng(0), np.zeros((env.observation_space.n, env.action_space.n))
    state, _ = env.reset(seed=0)
    for _ in range(steps):
        action = int(rng.integers(q.shape[1])) if rng.random() < 0.1 else int(q[state].argmax())
        after, reward, terminated, truncated, _ = env.step(action)
        q[state, action] += 0.1 * (reward + (0 if terminated else 0.99 * q[after].max()) - q[state, action])
        state = env.reset()[0] if terminated or truncated else after


@numba.njit
def numba_loop(next_state, start, goal, slip, limit, steps, rng):
    """ε-greedy, with ties to the first action, on a grid's moves at -1 a step."""
    q, state, age = np.zeros(next_state.shape), start, 0
    for _ in range(steps):
        action = 0
        if rng.random() < 0.1:
            action = int(rng.random() * q.shape[1])
        else:
            for other in range(1, q.shape[1]):
                if q[state, other] > q[state, action]:
                    action = other
        move = action
        u = rng.random() if slip > 0 else 1.0
        if u < slip:
            move = (action + 1 + int(3 * u / slip)) % 4
        after, age = next_state[state, move], age + 1
        best = q[after, 0]
        for other in range(1, q.shape[1]):
            best = max(best, q[after, other])
        q[state, action] += 0.1 * (-1.0 + (0.0 if after == goal else 0.99 * best) - q[state, action])
        state = after
        if after == goal or age == limit:
            state, age = start, 0
    return q
