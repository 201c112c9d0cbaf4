all-goals:
  algo: all-goals
  params: {gamma: 1, learning_rate: 0.7, epsilon: 0.0, q_init: -1}
  tuning:
    metric: geometric_regret
    best: 25812.606372876737
    trials: 40
    seeds: 5
    settings: {}
dyna-q:
  algo: dyna-q
  params: {gamma: 1, model: samples, learning_rate: 0.2, epsilon: 0.0, q_init: -60, planning_steps: 50}
  tuning:
    metric: geometric_regret
    best: 11098.550395651831
    trials: 40
    seeds: 5
    settings: {}
landmark-planner:
  algo: landmark-planner
  params: {gamma: 1, curiosity: 0.03, confidence: 1, optimism: 0, retry_cost: 300, second_exit_cost: 300, kappa: 1.2}
  tuning:
    metric: geometric_regret
    best: 3252.7814496430597
    trials: 40
    seeds: 5
    settings: {}
lovr-plus:
  algo: lovr-plus
  params: {phase_one_steps: 15000, gamma: 1, learning_rate: 0.02, epsilon: 0.003, q_init: 0, kappa: 1.5}
  tuning:
    metric: geometric_regret
    best: 20946.779086666385
    trials: 40
    seeds: 5
    settings: {}
lovr1:
  algo: lovr
  params: {landmarks: 9, phase_one_steps: 15000, gamma: 1, learning_rate: 0.5, epsilon: 0.01, q_init: -20, option_init: -20}
  tuning:
    metric: geometric_regret
    best: 36221.25183482219
    trials: 40
    seeds: 5
    settings: {}
prioritized-sweeping:
  algo: prioritized-sweeping
  params: {gamma: 1, curiosity: 0.03, confidence: 1, optimism: 0, retry_cost: 300, second_exit_cost: 1000}
  tuning:
    metric: geometric_regret
    best: 3211.4384118194876
    trials: 40
    seeds: 5
    settings: {}
q-learning:
  algo: q-learning
  params: {gamma: 1, learning_rate: 0.7, epsilon: 0.0, q_init: -30}
  tuning:
    metric: geometric_regret
    best: 43544.17648155104
    trials: 40
    seeds: 5
    settings: {}
