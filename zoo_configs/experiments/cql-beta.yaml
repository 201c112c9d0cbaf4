title: "CQ-L: does the baseline gain from becoming greedy sooner?"
summary: >-
  One-for-one, the baseline of Singh's Simulation 2, learns each task separately. It explores by Boltzmann's rule, and
  becomes greedier as β grows. In the paper, β grows by 1 every 500 trials (episodes). The other arms raise it sooner.
protocol: composite
env: {id: Compose/Room-v0, kwargs: {max_episode_steps: 10000}}
seeds: 100
minutes_per_run: 0.003
arms:
  one-for-one:
    algo: q-learning
    params: {learning_rate: 0.01, gamma: 1, exploration: boltzmann, target: sarsa, q_init: [0, 0.5]}
    sweep: {beta_period: [500, 200, 50, 10]}
metrics: [steps, optimal_starts]
claims:
  - text: "Raising β sooner does not help one-for-one: the published schedule takes at most 10% more steps"
    source: Note 10
    checks:
      - {metric: steps, arm: one-for-one beta_period=10, against: one-for-one beta_period=500, below: 1.1, published: no help}
      - {metric: steps, arm: one-for-one beta_period=50, against: one-for-one beta_period=500, below: 1.1, published: no help}
      - {metric: steps, arm: one-for-one beta_period=200, against: one-for-one beta_period=500, below: 1.1, published: no help}
figures:
  - {kind: means, title: Steps and the final policy, of: [steps, optimal_starts]}
