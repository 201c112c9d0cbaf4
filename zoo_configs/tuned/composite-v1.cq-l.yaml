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
  cq-l:
    algo: cq-l
    params:
      n_modules: 4
      gamma: 1
      learning_rate: 0.879
      gate_rate: 0.825
      beta_period: 10
      temperature: 0.0138
tuning:
  metric: regret
  best: 5266.082822157301
  trials: 40
  seeds: 5
