default:
  n_timesteps: 4e4
  n_envs: 4
  train_freq: 1
  batch_size: 64
  buffer_size: 4e4
  learning_rate: 2e-3
  gamma: 0.95
  target_update_interval: 40
  exploration_steps: 5000
  policy_kwargs: {net_arch: [128, 128]}
