title: "HMAC: the chain"
summary: >-
  This is the chain of six states in the thesis's Chapter 2. Going back to the start pays a small, sure reward, and
  reaching the far end pays 1e8. The thesis gives no parameters, so we searched, on other seeds and without HMAC, for
  those with which Q-learning behaves as published: it always learns with ε-greedy exploration, and never with
  Boltzmann's. The first four arms have ε = 0.4, episodes of 100 steps and initial values of zero. The arms that end in
  long have ε = 0.2, episodes of 1,000 steps and the grid's initial values. The last two arms are tuned.
protocol: chain
env: Compose/Chain-v0
seeds: 200
minutes_per_run: 0.001
arms:
  q-learning: {algo: q-learning, params: &greedy {learning_rate: 0.1, gamma: 0.95, epsilon: 0.4}}
  hmac: {algo: hmac, params: {<<: *greedy, seed_values: false}}
  q-learning-boltzmann: {algo: q-learning, params: &boltzmann {learning_rate: 0.1, gamma: 0.95, exploration: boltzmann, temperature: 1}}
  hmac-boltzmann: {algo: hmac, params: {<<: *boltzmann, seed_values: false}}
  q-learning-long: {algo: q-learning, params: &grid {<<: *greedy, epsilon: 0.2, q_init: [-20, -19]}, env_kwargs: &long {max_episode_steps: 1000}}
  hmac-long: {algo: hmac, params: *grid, env_kwargs: *long}
  q-learning-boltzmann-long: {algo: q-learning, params: &grid-boltzmann {<<: *boltzmann, q_init: [-20, -19]}, env_kwargs: *long}
  hmac-boltzmann-long: {algo: hmac, params: *grid-boltzmann, env_kwargs: *long}
  q-learning-tuned:
    algo: q-learning
    tuned: hmac-chain.q-learning-tuned
    params: {gamma: 0.95, exploration: boltzmann}
    search: {temperature: {low: 0.1, high: 100, log: true}, learning_rate: {low: 0.01, high: 1, log: true}}
  dyna-q:
    algo: dyna-q
    tuned: hmac-chain.dyna-q
    params: {gamma: 0.95}
    search: {q_init: {low: 1, high: 1000, log: true}, learning_rate: {low: 0.01, high: 1, log: true}}
metrics: [episodes_to_optimal, optimal]
claims:
  - text: With ε-greedy exploration, HMAC learns to reach the far end in at least 90% of seeds
    variant: corrected
    source: Chapter 2
    checks:
      - {metric: optimal, arm: hmac, above: 0.9, published: "1"}
      - {metric: optimal, arm: hmac-long, above: 0.9, published: "1"}
  - text: With ε-greedy exploration, Q-learning learns to reach the far end in at least 90% of seeds
    source: Chapter 2
    checks:
      - {metric: optimal, arm: q-learning, above: 0.9, published: "1"}
      - {metric: optimal, arm: q-learning-long, above: 0.9, published: "1"}
  - text: With ε-greedy exploration, HMAC learns to reach the far end in fewer episodes than Q-learning
    variant: corrected
    source: Chapter 2
    checks:
      - {metric: episodes_to_optimal, arm: hmac, against: q-learning, above: 1, published: faster}
      - {metric: episodes_to_optimal, arm: hmac-long, against: q-learning-long, above: 1, published: faster}
  - text: With Boltzmann exploration, HMAC learns to reach the far end in at least half of the seeds
    variant: corrected
    source: Chapter 2
    checks:
      - {metric: optimal, arm: hmac-boltzmann, above: 0.5, published: learns it}
      - {metric: optimal, arm: hmac-boltzmann-long, above: 0.5, published: learns it}
  - text: With Boltzmann exploration, Q-learning learns to reach the far end in at most 10% of seeds
    source: Chapter 2
    checks:
      - {metric: optimal, arm: q-learning-boltzmann, below: 0.1, published: "0"}
      - {metric: optimal, arm: q-learning-boltzmann-long, below: 0.1, published: "0"}
  - text: HMAC learns to reach the far end in fewer episodes than the strongest rival
    variant: corrected
    checks:
      - {metric: episodes_to_optimal, arm: hmac, against: [q-learning-tuned, dyna-q], above: 1}
figures:
  - kind: curves
    title: Greedy tests that reach the goal
    of: [optimal]
    arms: [q-learning, hmac, q-learning-boltzmann, hmac-boltzmann, q-learning-tuned]
  - {kind: means, title: Episodes until the agent has learnt, of: [episodes_to_optimal], log: true}
