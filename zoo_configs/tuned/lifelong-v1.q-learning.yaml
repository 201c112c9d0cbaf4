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
  q-learning:
    algo: q-learning
    params:
      gamma: 1
      learning_rate: 0.7
      epsilon: 0.003
      q_init: -30
tuning:
  metric: regret
  best: 142644.98557864106
  trials: 40
  seeds: 5
