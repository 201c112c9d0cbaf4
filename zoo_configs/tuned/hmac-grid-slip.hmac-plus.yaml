name: hmac-grid-slip-tuned
protocol: episodes
env:
  id: Compose/GridSlip-v0
  kwargs:
    max_episode_steps: 20000
minutes_per_run: 0.002
arms:
  hmac-plus:
    algo: hmac-plus
    params:
      gamma: 1
      learning_rate: 0.5
      epsilon: 0.01
      q_init: -20
      replays: 4
      replay_episodes: 100
    search:
      learning_rate:
        choices:
        - 0.2
        - 0.3
        - 0.4
        - 0.5
      epsilon:
        choices:
        - 0.003
        - 0.01
        - 0.03
      q_init:
        choices:
        - -25
        - -20
        - -15
      replays:
        choices:
        - 1
        - 2
        - 4
      replay_episodes:
        choices:
        - 20
        - 50
        - 100
        - 1000
    require:
      optimal: 0.95
metrics:
- regret
- greedy_steps_100
- greedy_steps_final
- macros
- decisions_final
- optimal
tuning:
  metric: regret
  best: 5345.541493684748
  trials: 40
  seeds: 8
