name: composite-v1-tuned
protocol: suite
settings:
  problems:
    room:
      env:
        id: Compose/Room-v0
        kwargs:
          max_episode_steps: 500
      steps: 30000
    unordered:
      env:
        id: Compose/Room-v0
        kwargs:
          tasks:
          - A
          - B
          - C
          - A & B
          - (A | B) > C
          - A > B > A
          slip: 0.1
          max_episode_steps: 500
      steps: 50000
    many-tasks:
      env:
        id: Compose/RandomRoom-v0
        kwargs:
          size: 8
          n_goals: 4
          n_composite: 10
          max_episode_steps: 500
      steps: 80000
arms:
  counterfactual:
    algo: counterfactual
    params:
      gamma: 1
      learning_rate: 0.7
      epsilon: 0.0
      q_init: -1
    note: is told the tasks' structure
tuning:
  metric: regret
  best: 758.3975085688173
  trials: 40
  seeds: 5
