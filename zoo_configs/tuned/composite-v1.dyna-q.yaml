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
  dyna-q:
    algo: dyna-q
    params:
      gamma: 1
      learning_rate: 0.5
      epsilon: 0.0
      q_init: 0.5
      planning_steps: 50
    settings:
      obs_type: index
tuning:
  metric: regret
  best: 1592.3846516387162
  trials: 40
  seeds: 5
