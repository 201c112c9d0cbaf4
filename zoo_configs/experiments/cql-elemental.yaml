title: "CQ-L: elemental tasks"
summary: >-
  This is Singh's Simulation 1, with the parameters of his Appendix C. There are three elemental tasks, each of which is
  to reach one goal in a room. Each of 3,000 trials (episodes) draws one of them.
protocol: composite
env: {id: Compose/Room-v0, kwargs: {tasks: [A, B, C], max_episode_steps: 10000}}
settings: {trials: 3000}
seeds: 100
minutes_per_run: 0.002
arms:
  one-for-one:
    algo: q-learning
    params: {learning_rate: 0.1, gamma: 1, exploration: boltzmann, target: sarsa, beta_period: 100, q_init: [0, 0.5]}
  one-for-one-tuned: {algo: q-learning, tuned: cql-elemental.one-for-one-tuned, note: is Q-learning with ε-greedy exploration}
  cq-l: {algo: cq-l, params: &rates {learning_rate: 0.1, gate_rate: 0.3, bias_rate: 0, beta_period: 100}}
  cq-l-literal: {algo: cq-l, params: {<<: *rates, literal: true}, note: has the learning rules as Singh's Appendix B prints them}
  dyna-q: {algo: dyna-q, tuned: cql-elemental.dyna-q, env_kwargs: {obs_type: index}}
metrics: [steps, decomposed, optimal_starts]
claims:
  - text: The gate gives each elemental task a module of its own, in at least 70% of seeds
    variant: as printed
    source: Section 7.1
    checks:
      - {metric: decomposed, arm: cq-l-literal, above: 0.7, published: one each}
  - text: The gate gives each elemental task a module of its own, in at least 70% of seeds
    variant: corrected
    source: Section 7.1
    checks:
      - {metric: decomposed, arm: cq-l, above: 0.7, published: one each}
  - text: CQ-L learns the three tasks optimally, with shortest paths from at least 95% of starts
    variant: as printed
    source: Section 7.1
    checks:
      - {metric: optimal_starts, arm: cq-l-literal, above: 0.95, published: optimal}
  - text: CQ-L learns the three tasks optimally, with shortest paths from at least 95% of starts
    variant: corrected
    source: Section 7.1
    checks:
      - {metric: optimal_starts, arm: cq-l, above: 0.95, published: optimal}
  - text: One-for-one learns the three tasks optimally, with shortest paths from at least 95% of starts
    source: Section 7.1
    checks:
      - {metric: optimal_starts, arm: one-for-one, above: 0.95, published: optimal}
  - text: One-for-one, which learns each task separately, takes fewer training steps than CQ-L
    variant: as printed
    source: Figure 3(i)
    checks:
      - {metric: steps, arm: one-for-one, against: cq-l-literal, above: 1, published: faster}
  - text: One-for-one, which learns each task separately, takes fewer training steps than CQ-L
    variant: corrected
    source: Figure 3(i)
    checks:
      - {metric: steps, arm: one-for-one, against: cq-l, above: 1, published: faster}
figures:
  - {kind: curves, title: "Figure 3(i): learning curves", of: [train_steps], log: true}
  - {kind: gate-over-training, title: "Figure 3(ii) to (iv): the gate's outputs over training"}
