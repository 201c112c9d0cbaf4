action-repeat:
  algo: action-repeat
  params: {gamma: 1, learning_rate: 0.7, epsilon: 0.0, q_init: -20, repeat: 4}
  tuning:
    metric: geometric_regret
    best: 9781.62952220082
    trials: 40
    seeds: 5
    settings: {}
dyna-q:
  algo: dyna-q
  params: {gamma: 1, model: samples, learning_rate: 0.7, epsilon: 0.0, q_init: -1, planning_steps: 50}
  tuning:
    metric: geometric_regret
    best: 3122.37382873561
    trials: 40
    seeds: 5
    settings: {}
ez-greedy:
  algo: ez-greedy
  params: {gamma: 1, learning_rate: 0.7, epsilon: 0.0, q_init: -30}
  tuning:
    metric: geometric_regret
    best: 13179.774614455415
    trials: 40
    seeds: 5
    settings: {}
hmac:
  algo: hmac
  params: {capacity: 256, gamma: 1, learning_rate: 1.0, epsilon: 0.0, q_init: -60}
  tuning:
    metric: geometric_regret
    best: 19271.84497416972
    trials: 40
    seeds: 5
    settings: {}
hmac-plus:
  algo: hmac-plus
  params: {gamma: 1, learning_rate: 0.3, epsilon: 0.01, q_init: -20, replays: 2}
  tuning:
    metric: geometric_regret
    best: 3391.808504384329
    trials: 40
    seeds: 5
    settings: {}
intra-option:
  algo: intra-option
  params: {gamma: 1, learning_rate: 0.7, epsilon: 0.0, q_init: -30, repeat: 2}
  tuning:
    metric: geometric_regret
    best: 12449.308152869613
    trials: 40
    seeds: 5
    settings: {}
macro-planner:
  algo: macro-planner
  params: {gamma: 1, curiosity: 0.1, confidence: 0.3, optimism: null, retry_cost: 1000, second_exit_cost: 100, word_cost: 100,
    max_length: 9}
  tuning:
    metric: geometric_regret
    best: 1295.0833409063384
    trials: 40
    seeds: 5
    settings: {}
prioritized-sweeping:
  algo: prioritized-sweeping
  params: {gamma: 1, curiosity: 0.1, confidence: 0.3, optimism: null, retry_cost: 1000, second_exit_cost: 100}
  tuning:
    metric: geometric_regret
    best: 1323.4026151600801
    trials: 40
    seeds: 5
    settings: {}
q-learning:
  algo: q-learning
  params: {gamma: 1, learning_rate: 0.7, epsilon: 0.003, q_init: -20}
  tuning:
    metric: geometric_regret
    best: 12515.891155765457
    trials: 40
    seeds: 5
    settings: {}
