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
  lovr1:
    algo: lovr
    params:
      landmarks: 9
      phase_one_steps: 15000
      gamma: 1
      learning_rate: 0.7
      epsilon: 0.003
      q_init: -20
      option_init: -20
tuning:
  metric: regret
  best: 116037.09441976451
  trials: 40
  seeds: 5
