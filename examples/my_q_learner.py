"""An algorithm of your own, in any framework: compose-zoo bench my_q_learner:learn --suite macro"""

import random


def learn(env, seed, total_steps, rate=0.5, epsilon=0.05):
    rng, actions = random.Random(seed), range(env.action_space.n)
    q = [[0.0 for _ in actions] for _ in range(env.observation_space.n)]
    state, _ = env.reset(seed=seed)
    for _ in range(total_steps):
        best = max(q[state])
        action = rng.choice(actions if rng.random() < epsilon else [a for a in actions if q[state][a] == best])
        after, reward, terminated, truncated, _ = env.step(action)
        target = reward if terminated else reward + max(q[after])
        q[state][action] += rate * (target - q[state][action])
        state = env.reset()[0] if terminated or truncated else after
