title: "CQ-L: composite tasks"
summary: Singh's Simulation 2, with Appendix C's parameters. Each of 10,000 trials draws one of the six tasks.
protocol: composite
env: {id: Compose/Room-v0, kwargs: {max_episode_steps: 10000}}
settings: {trials: 10000}
minutes_per_run: 0.01
arms:
  one-for-one:
    algo: q-learning
    params: &gibbs {learning_rate: 0.01, gamma: 1, exploration: boltzmann, target: sarsa, beta_period: 500, q_init: [0, 0.5]}
  one-for-one-fast: {algo: q-learning, params: {<<: *gibbs, learning_rate: 0.1, beta_period: 100}, note: Simulation 1's rates}
  one-for-one-tuned: {algo: q-learning, tuned: cql-composite.one-for-one-tuned, note: ε-greedy Q-learning}
  cq-l: {algo: cq-l}
  cq-l-literal: {algo: cq-l, params: {literal: true}, note: Appendix B as printed}
metrics: [steps, decomposed, optimal_starts]
claims:
  - text: CQ-L learns the decomposition of the composite tasks
    source: Figure 4(ii) to (iv)
    checks:
      - {metric: decomposed, arm: cq-l, above: 0.7, published: learnt}
      - {metric: decomposed, arm: cq-l-literal, above: 0.7, published: learnt}
  - text: CQ-L is faster than learning each task separately
    source: Figure 4(i)
    checks:
      - {metric: steps, arm: cq-l, against: one-for-one, above: 1, published: faster}
      - {metric: steps, arm: cq-l-literal, against: one-for-one, above: 1, published: faster}
  - text: CQ-L is faster than a well-tuned flat learner
    source: our test
    checks:
      - {metric: steps, arm: cq-l, against: one-for-one-tuned, above: 1}
      - {metric: steps, arm: cq-l, against: one-for-one-fast, above: 1}
  - text: Both architectures learn the six tasks optimally
    source: Section 7.2
    checks:
      - {metric: optimal_starts, arm: cq-l, above: 0.95, published: optimal}
      - {metric: optimal_starts, arm: one-for-one, above: 0.95, published: optimal}
figures:
  - {kind: curves, title: "Figure 4(i): learning curves", of: [train_steps], log: true}
  - {kind: gate-in-trial, title: "Figure 4(ii) to (iv): the gate's outputs within the longest greedy trial that finishes"}
