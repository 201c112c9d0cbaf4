default: {n_timesteps: 1e5, learning_rate: 1e-3, buffer_size: 5e4, target_update_interval: 250, exploration_fraction: 0.3}
Compose/PixelRooms-v0:
  n_timesteps: 2e4
  network: {convs: [[16, 20, 20]], features_dim: 64, background: true}
  learning_rate: 1e-3
  buffer_size: 1e4
  target_update_interval: 250
