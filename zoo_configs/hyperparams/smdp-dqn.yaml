default: {n_timesteps: 1e5, learning_rate: 1e-3, buffer_size: 5e4, target_update_interval: 250, exploration_fraction: 0.3}
Compose/DoomCorridor-v0:
  n_timesteps: 7000
  network: {convs: [[32, 8, 4], [64, 4, 2]], features_dim: 512}
  buffer_size: 1e4
  train_freq: 2
  target_update_interval: 180
  exploration_fraction: 0.5
  exploration_final_eps: 0.1
