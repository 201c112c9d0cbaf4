macro-planner:
  algo: macro-planner
  params: {gamma: 1, optimism: 0, retry_cost: 300, second_exit_cost: 300, fruitless_cost: 300, word_cost: 100, max_length: 7}
  tuning:
    metric: geometric_regret
    best: 8578.99
    trials: 20
    seeds: 10
    settings: {}
prioritized-sweeping:
  algo: prioritized-sweeping
  params: {gamma: 1, optimism: 0, retry_cost: 100, second_exit_cost: 1000, fruitless_cost: 300}
  tuning:
    metric: geometric_regret
    best: 28875.6
    trials: 20
    seeds: 10
    settings: {}
