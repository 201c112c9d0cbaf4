title: "HMAC: across hyperparameters"
summary: >-
  HMAC and Q-learning run on the thesis's grid, without slip. They are compared at each of twelve settings of the
  learning rate, ε and γ.
protocol: episodes
env: {id: Compose/Grid-v0, kwargs: {max_episode_steps: 20000}}
seeds: 100
minutes_per_run: 0.001
arms:
  q-learning:
    algo: q-learning
    params: &start {q_init: [-20, -19]}
    sweep: &settings {learning_rate: [0.1, 0.5, 1], epsilon: [0.01, 0.1], gamma: [0.95, 0.99]}
  hmac: {algo: hmac, params: *start, sweep: *settings}
metrics: [regret, optimal]
claims:
  - text: HMAC has less regret than Q-learning at every setting of the hyperparameters
    variant: corrected
    source: Chapter 2
    checks:
      - {metric: regret, arm: hmac learning_rate=0.1 epsilon=0.01 gamma=0.95, against: q-learning learning_rate=0.1 epsilon=0.01 gamma=0.95, above: 1}
      - {metric: regret, arm: hmac learning_rate=0.1 epsilon=0.01 gamma=0.99, against: q-learning learning_rate=0.1 epsilon=0.01 gamma=0.99, above: 1}
      - {metric: regret, arm: hmac learning_rate=0.1 epsilon=0.1 gamma=0.95, against: q-learning learning_rate=0.1 epsilon=0.1 gamma=0.95, above: 1}
      - {metric: regret, arm: hmac learning_rate=0.1 epsilon=0.1 gamma=0.99, against: q-learning learning_rate=0.1 epsilon=0.1 gamma=0.99, above: 1}
      - {metric: regret, arm: hmac learning_rate=0.5 epsilon=0.01 gamma=0.95, against: q-learning learning_rate=0.5 epsilon=0.01 gamma=0.95, above: 1}
      - {metric: regret, arm: hmac learning_rate=0.5 epsilon=0.01 gamma=0.99, against: q-learning learning_rate=0.5 epsilon=0.01 gamma=0.99, above: 1}
      - {metric: regret, arm: hmac learning_rate=0.5 epsilon=0.1 gamma=0.95, against: q-learning learning_rate=0.5 epsilon=0.1 gamma=0.95, above: 1}
      - {metric: regret, arm: hmac learning_rate=0.5 epsilon=0.1 gamma=0.99, against: q-learning learning_rate=0.5 epsilon=0.1 gamma=0.99, above: 1}
      - {metric: regret, arm: hmac learning_rate=1 epsilon=0.01 gamma=0.95, against: q-learning learning_rate=1 epsilon=0.01 gamma=0.95, above: 1}
      - {metric: regret, arm: hmac learning_rate=1 epsilon=0.01 gamma=0.99, against: q-learning learning_rate=1 epsilon=0.01 gamma=0.99, above: 1}
      - {metric: regret, arm: hmac learning_rate=1 epsilon=0.1 gamma=0.95, against: q-learning learning_rate=1 epsilon=0.1 gamma=0.95, above: 1}
      - {metric: regret, arm: hmac learning_rate=1 epsilon=0.1 gamma=0.99, against: q-learning learning_rate=1 epsilon=0.1 gamma=0.99, above: 1}
figures:
  - {kind: means, title: Regret, of: [regret], log: true}
