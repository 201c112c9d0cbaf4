default: {n_timesteps: 1e5, learning_rate: 1e-3, buffer_size: 5e4, target_update_interval: 250, exploration_fraction: 0.3}
