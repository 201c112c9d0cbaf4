"""The updates of LOVR's Phase I, which learn every landmark's values from one walk."""

import numpy as np

from compose_envs._jit import inline, jit


@inline
def update_landmarks(
    q: np.ndarray, v: np.ndarray, landmarks: np.ndarray, state: int, action: int, after: int, ended: bool, rate: float
) -> None:
    """Update `q[state, action, landmark]` off-policy for every landmark, as procedure PhaseI of A.2.1 does."""
    n_states, n_actions, n_landmarks = q.shape
    for k in range(n_landmarks):
        target = -float(n_states) if ended and after != landmarks[k] else v[after, k] - 1
        q[state, action, k] += rate * (target - q[state, action, k])
    for k in range(n_landmarks):
        v[state, k] = 0.0 if state == landmarks[k] else q[state, 0, k]
    for other in range(1, n_actions):
        for k in range(n_landmarks):
            v[state, k] = max(v[state, k], q[state, other, k])


@jit
def learn_landmarks(q: np.ndarray, v: np.ndarray, landmarks: np.ndarray, walk: np.ndarray, rate: float) -> None:
    for step in walk:
        update_landmarks(q, v, landmarks, step[0], step[1], step[2], step[3] == 1, rate)
