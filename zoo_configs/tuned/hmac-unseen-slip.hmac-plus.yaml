name: hmac-unseen-slip-tuned
protocol: episodes
env:
  id: Compose/Grid-v0
  kwargs:
    layout: rooms:15x15:{seed}
    slip: 0.15
    max_episode_steps: 20000
seeds: 30
minutes_per_run: 0.002
arms:
  hmac-plus:
    algo: hmac-plus
    params:
      gamma: 1
      learning_rate: 0.5
      epsilon: 0.003
      q_init: -15
      replays: 2
      replay_episodes: 50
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
- optimal
- macros
- decisions_final
tuning:
  metric: regret
  best: 4895.894089308504
  trials: 40
  seeds: 8
