dyna-q:
  algo: dyna-q
  params: {model: samples, gamma: 1, learning_rate: 0.7, epsilon: 0.01, q_init: -10000, planning_steps: 50}
  tuning:
    metric: geometric_regret
    best: 83706.29905942988
    trials: 20
    seeds: 10
    settings: {}
hmac:
  algo: hmac
  params: {capacity: 256, gamma: 1, learning_rate: 1.0, epsilon: 0.0, q_init: -300}
  tuning:
    metric: geometric_regret
    best: 112524.58385797424
    trials: 20
    seeds: 10
    settings: {}
hmac-plus:
  algo: hmac-plus
  params: {gamma: 1, learning_rate: 1.0, epsilon: 0.003, q_init: -10000, replays: 4}
  tuning:
    metric: geometric_regret
    best: 68841.10254415793
    trials: 20
    seeds: 10
    settings: {}
macro-planner:
  algo: macro-planner
  params: {gamma: 1, curiosity: 0.1, confidence: 2, optimism: null, retry_cost: 10, second_exit_cost: 10, word_cost: 100,
    max_length: 7}
  tuning:
    metric: geometric_regret
    best: 8910.788267573487
    trials: 20
    seeds: 10
    settings: {}
prioritized-sweeping:
  algo: prioritized-sweeping
  params: {gamma: 1, curiosity: 0.1, confidence: 1, optimism: null, retry_cost: 300, second_exit_cost: 10}
  tuning:
    metric: geometric_regret
    best: 30109.68998931822
    trials: 20
    seeds: 10
    settings: {}
q-learning:
  algo: q-learning
  params: {gamma: 1, learning_rate: 0.7, epsilon: 0.003, q_init: -300}
  tuning:
    metric: geometric_regret
    best: 112596.86115141185
    trials: 20
    seeds: 10
    settings: {}
