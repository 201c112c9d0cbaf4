cq-planner:
  algo: cq-planner
  params: {gamma: 1, optimism: 1, retry_cost: 30, second_exit_cost: 300, fruitless_cost: 1, search_cost: 100}
  tuning:
    metric: geometric_regret
    best: 226.805
    trials: 20
    seeds: 5
    settings: {}
prioritized-sweeping:
  algo: prioritized-sweeping
  params: {gamma: 1, optimism: -10000, retry_cost: 1000, second_exit_cost: 10, fruitless_cost: 300}
  tuning:
    metric: geometric_regret
    best: 4561.49
    trials: 20
    seeds: 5
    settings: {}
shared-moves:
  algo: shared-moves
  params: {gamma: 1, optimism: 1, retry_cost: 100, second_exit_cost: 1000, fruitless_cost: 10}
  tuning:
    metric: geometric_regret
    best: 803.066
    trials: 20
    seeds: 5
    settings: {}
