name: lovr2-pixels-tuned
protocol: pixels
env:
  id: Compose/PixelRooms-v0
  kwargs:
    cell_pixels: 1
settings:
  tasks: 1
  episodes: 150
seeds: 3
minutes_per_run: 4.0
arms:
  dqn:
    algo: smdp-dqn
    params:
      network:
        convs:
        - - 16
          - 4
          - 4
        features_dim: 64
        background: true
      batch_size: 64
      buffer_size: 25000
      train_freq: 4
      target_update_interval: 250
      exploration_initial_eps: 0.1
      exploration_final_eps: 0.1
      learning_rate: 0.003
    search:
      learning_rate:
        choices:
        - 0.0003
        - 0.001
        - 0.003
metrics:
- regret
- steps
- oracle_steps
- final_success
- final_regret
tuning:
  metric: regret
  best: 15581.0
  trials: 3
  seeds: 5
