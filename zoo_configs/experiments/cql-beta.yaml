title: "CQ-L: one-for-one under a faster β"
summary: Simulation 2's one-for-one learner, with β growing by 1 every 500 trials, as published, or sooner.
protocol: composite
env: {id: Compose/Room-v0, kwargs: {max_episode_steps: 10000}}
seeds: 30
minutes_per_run: 0.003
arms:
  one-for-one:
    algo: q-learning
    params: {learning_rate: 0.01, gamma: 1, exploration: boltzmann, target: sarsa, q_init: [0, 0.5]}
    sweep: {beta_period: [500, 200, 50, 10]}
metrics: [steps, optimal_starts]
claims:
  - text: Raising β faster does not help one-for-one (it saves under 10% of the steps)
    source: Note 10
    checks:
      - {metric: steps, arm: one-for-one beta_period=10, against: one-for-one beta_period=500, below: 1.1, published: no help}
      - {metric: steps, arm: one-for-one beta_period=50, against: one-for-one beta_period=500, below: 1.1, published: no help}
      - {metric: steps, arm: one-for-one beta_period=200, against: one-for-one beta_period=500, below: 1.1, published: no help}
figures:
  - {kind: means, title: Steps and the final policy, of: [steps, optimal_starts]}
