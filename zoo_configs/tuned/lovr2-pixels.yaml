dqn:
  algo: smdp-dqn
  params:
    network:
      convs:
      - [16, 4, 4]
      features_dim: 64
      background: true
    batch_size: 128
    buffer_size: 25000
    train_freq: 1
    target_update_interval: 1000
    exploration_initial_eps: 0.1
    exploration_final_eps: 0.1
    learning_rate: 0.003
  tuning:
    metric: regret
    best: 40872.69732831877
    trials: 3
    seeds: 5
    settings: {tasks: 1, episodes: 1000, n_envs: 32}
lovr2:
  algo: lovr-dqn
  params:
    network:
      convs:
      - [16, 4, 4]
      features_dim: 64
      background: true
    batch_size: 128
    buffer_size: 25000
    train_freq: 1
    target_update_interval: 1000
    exploration_initial_eps: 0.1
    exploration_final_eps: 0.1
    learning_rate: 0.01
  tuning:
    metric: regret
    best: 5599.11899970187
    trials: 3
    seeds: 5
    settings: {tasks: 1, episodes: 1000, n_envs: 32}
uvfa:
  algo: uvfa
  params:
    network:
      convs:
      - [16, 4, 4]
      features_dim: 64
      background: true
    batch_size: 128
    buffer_size: 25000
    train_freq: 1
    target_update_interval: 1000
    exploration_initial_eps: 0.1
    exploration_final_eps: 0.1
    learning_rate: 0.003
  tuning:
    metric: regret
    best: 64906.27687268739
    trials: 3
    seeds: 5
    settings: {tasks: 1, episodes: 1000, n_envs: 32}
