cq-planner:
  algo: cq-planner
  params: {gamma: 1, curiosity: 0.03, confidence: 1, optimism: null, retry_cost: 100, second_exit_cost: 10, search_cost: 30}
  tuning:
    metric: geometric_regret
    best: 16040.585093732385
    trials: 30
    seeds: 10
    settings: {}
dyna-q:
  algo: dyna-q
  params: {gamma: 1, model: samples, learning_rate: 0.5, epsilon: 0.0, q_init: -10, planning_steps: 50}
  tuning:
    metric: geometric_regret
    best: 58418.58441679785
    trials: 30
    seeds: 10
    settings: {}
hmac-plus:
  algo: hmac-plus
  params: {gamma: 1, learning_rate: 0.5, epsilon: 0.0, q_init: -10, replays: 2}
  tuning:
    metric: geometric_regret
    best: 45843.45198462025
    trials: 30
    seeds: 10
    settings: {}
landmark-planner:
  algo: landmark-planner
  params: {gamma: 1, curiosity: 0.03, confidence: 1, optimism: null, retry_cost: 100, second_exit_cost: 10, kappa: 1.02}
  tuning:
    metric: geometric_regret
    best: 19252.297847555812
    trials: 30
    seeds: 10
    settings: {}
macro-planner:
  algo: macro-planner
  params: {gamma: 1, curiosity: 0.03, confidence: 1, optimism: null, retry_cost: 100, second_exit_cost: 10, word_cost: 100,
    max_length: 7}
  tuning:
    metric: geometric_regret
    best: 19270.8182978412
    trials: 30
    seeds: 10
    settings: {}
prioritized-sweeping:
  algo: prioritized-sweeping
  params: {gamma: 1, curiosity: 0.03, confidence: 1, optimism: null, retry_cost: 100, second_exit_cost: 100}
  tuning:
    metric: geometric_regret
    best: 19550.879165742914
    trials: 30
    seeds: 10
    settings: {}
q-learning:
  algo: q-learning
  params: {gamma: 1, learning_rate: 0.7, epsilon: 0.0, q_init: -30}
  tuning:
    metric: geometric_regret
    best: 89068.74801474957
    trials: 30
    seeds: 10
    settings: {}
