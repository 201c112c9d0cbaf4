name: lifelong-v1-tuned
protocol: suite
settings:
  problems:
    open:
      env: Compose/GoalGrid-v0
      steps: 60000
      tasks: 12
    four-rooms:
      env:
        id: Compose/GoalGrid-v0
        kwargs:
          layout: four-rooms
          slip: 0.15
      steps: 60000
      tasks: 12
    nine-rooms:
      env:
        id: Compose/GoalGrid-v0
        kwargs:
          layout: rooms:19x19:0
          slip: 0.15
      steps: 100000
      tasks: 12
arms:
  all-goals:
    algo: all-goals
    params:
      gamma: 1
      learning_rate: 0.5
      epsilon: 0.0
      q_init: -20
tuning:
  metric: regret
  best: 86623.2263740071
  trials: 40
  seeds: 5
