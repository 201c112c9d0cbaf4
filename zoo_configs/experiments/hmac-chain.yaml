title: "HMAC: the chain"
summary: >-
  Chapter 2's six-state chain, whose far end pays 1e8. The thesis gives no parameters for it: these are the grid's,
  with zero initial values, 100-step episodes, and no seeded values for new macros.
protocol: chain
env: Compose/Chain-v0
minutes_per_run: 0.001
arms:
  q-learning: {algo: q-learning, params: &greedy {learning_rate: 0.1, gamma: 0.95, epsilon: 0.1}}
  hmac: {algo: hmac, params: {<<: *greedy, seed_values: false}}
  q-learning-boltzmann: {algo: q-learning, params: &boltzmann {<<: *greedy, exploration: boltzmann, temperature: 1}}
  hmac-boltzmann: {algo: hmac, params: {<<: *boltzmann, seed_values: false}}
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
  - text: With ε-greedy, HMAC learns the optimal policy in every trial
    variant: corrected
    source: Chapter 2
    checks:
      - {metric: optimal, arm: hmac, above: 0.9, published: "1"}
  - text: With ε-greedy, Q-learning learns it in every trial
    source: Chapter 2
    checks:
      - {metric: optimal, arm: q-learning, above: 0.9, published: "1"}
  - text: With ε-greedy, HMAC learns it faster
    variant: corrected
    source: Chapter 2
    checks:
      - {metric: episodes_to_optimal, arm: hmac, against: q-learning, above: 1, published: faster}
  - text: With Boltzmann exploration, HMAC learns it
    variant: corrected
    source: Chapter 2
    checks:
      - {metric: optimal, arm: hmac-boltzmann, above: 0.5, published: learns it}
  - text: With Boltzmann exploration, Q-learning never learns it
    source: Chapter 2
    checks:
      - {metric: optimal, arm: q-learning-boltzmann, below: 0.1, published: "0"}
  - text: HMAC learns it faster than the strongest rival
    variant: corrected
    source: our test
    checks:
      - {metric: episodes_to_optimal, arm: hmac, against: [q-learning-tuned, dyna-q], above: 1}
figures:
  - {kind: curves, title: Greedy tests that reach the goal, of: [optimal]}
