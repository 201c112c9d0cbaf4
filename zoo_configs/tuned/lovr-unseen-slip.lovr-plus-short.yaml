name: lovr-unseen-slip-tuned
protocol: lifelong
env:
  id: Compose/GoalGrid-v0
  kwargs:
    layout: rooms:15x15:{seed}
    slip: 0.15
    max_episode_steps: 100000
settings:
  tasks: 20
  test_limit: 1
seeds: 30
minutes_per_run: 0.006
arms:
  lovr-plus-short:
    algo: lovr-plus
    params:
      candidates: 52
      gamma: 1
      phase_one_steps: 10000
      learning_rate: 0.02
      epsilon: 0.0
      q_init: -10
      kappa: 1.1
    search:
      phase_one_steps:
        choices:
        - 2000
        - 5000
        - 10000
        - 20000
        - 50000
        - 100000
      learning_rate:
        choices:
        - 0.02
        - 0.05
        - 0.1
        - 0.2
        - 0.3
        - 0.5
        - 0.7
        - 1.0
      epsilon:
        choices:
        - 0.0
        - 0.003
        - 0.01
        - 0.03
      q_init:
        choices:
        - -60
        - -30
        - -20
        - -10
        - 0
      kappa:
        choices:
        - 1.0
        - 1.1
        - 1.5
    note: the length of Phase I is tuned too
metrics:
- charged_regret
tuning:
  metric: charged_regret
  best: 26341.247139256226
  trials: 40
  seeds: 5
