counterfactual:
  algo: counterfactual
  params: {gamma: 1, learning_rate: 0.7, epsilon: 0.0, q_init: -1}
  tuning:
    metric: geometric_regret
    best: 216.3353926516117
    trials: 40
    seeds: 5
    settings: {}
cq-l:
  algo: cq-l
  params: {n_modules: 4, gamma: 1, learning_rate: 0.785, gate_rate: 0.78, beta_period: 25, temperature: 0.0271}
  tuning:
    metric: geometric_regret
    best: 1756.8584381614874
    trials: 40
    seeds: 5
    settings: {}
cq-l-plus:
  algo: cq-l-plus
  params: {gamma: 1, learning_rate: 0.7, epsilon: 0.0, q_init: -1}
  tuning:
    metric: geometric_regret
    best: 206.61245608567842
    trials: 40
    seeds: 5
    settings: {}
cq-planner:
  algo: cq-planner
  params: {gamma: 1, curiosity: 0.03, confidence: 0.3, optimism: 1, retry_cost: 300, second_exit_cost: 300, search_cost: 30}
  tuning:
    metric: geometric_regret
    best: 23.72774533490147
    trials: 40
    seeds: 5
    settings: {}
dyna-q:
  algo: dyna-q
  params: {gamma: 1, model: samples, learning_rate: 0.3, epsilon: 0.01, q_init: 0.5, planning_steps: 50}
  tuning:
    metric: geometric_regret
    best: 466.5894614930932
    trials: 40
    seeds: 5
    settings: {}
prioritized-sweeping:
  algo: prioritized-sweeping
  params: {gamma: 1, curiosity: 0.1, confidence: 1, optimism: 1, retry_cost: 300, second_exit_cost: 300}
  tuning:
    metric: geometric_regret
    best: 242.90644883949943
    trials: 40
    seeds: 5
    settings: {}
q-learning:
  algo: q-learning
  params: {gamma: 1, learning_rate: 1.0, epsilon: 0.003, q_init: 0.5}
  tuning:
    metric: geometric_regret
    best: 1455.6731360188187
    trials: 40
    seeds: 5
    settings: {}
