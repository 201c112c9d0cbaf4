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
  dyna-q:
    algo: dyna-q
    params:
      gamma: 1
      learning_rate: 0.3
      epsilon: 0.003
      q_init: -60
      planning_steps: 50
tuning:
  metric: regret
  best: 37503.297257197635
  trials: 40
  seeds: 5
