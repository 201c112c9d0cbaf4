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
  lovr-plus:
    algo: lovr-plus
    params:
      phase_one_steps: 15000
      gamma: 1
      learning_rate: 0.02
      epsilon: 0.003
      q_init: 0
      kappa: 1.1
tuning:
  metric: regret
  best: 62164.38670159781
  trials: 40
  seeds: 5
