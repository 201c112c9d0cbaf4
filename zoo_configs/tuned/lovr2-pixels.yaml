dqn:
  algo: smdp-dqn
  params:
    network:
      convs:
      - [16, 4, 4]
      features_dim: 64
      background: true
    batch_size: 64
    buffer_size: 25000
    train_freq: 4
    target_update_interval: 250
    exploration_initial_eps: 0.1
    exploration_final_eps: 0.1
    learning_rate: 0.003
  tuning:
    metric: regret
    best: 15581.0
    trials: 3
    seeds: 5
    settings: {tasks: 1, episodes: 150}
lovr2:
  algo: lovr-dqn
  params:
    network:
      convs:
      - [16, 4, 4]
      features_dim: 64
      background: true
    batch_size: 64
    buffer_size: 25000
    train_freq: 4
    target_update_interval: 250
    exploration_initial_eps: 0.1
    exploration_final_eps: 0.1
    learning_rate: 0.003
  tuning:
    metric: regret
    best: 1669.74
    trials: 3
    seeds: 5
    settings: {tasks: 1, episodes: 150}
uvfa:
  algo: uvfa
  params:
    network:
      convs:
      - [16, 4, 4]
      features_dim: 64
      background: true
    batch_size: 64
    buffer_size: 25000
    train_freq: 4
    target_update_interval: 250
    exploration_initial_eps: 0.1
    exploration_final_eps: 0.1
    learning_rate: 0.001
  tuning:
    metric: regret
    best: 16830.8
    trials: 3
    seeds: 5
    settings: {tasks: 1, episodes: 150}
uvfa-reset:
  algo: uvfa
  params:
    network:
      convs:
      - [16, 4, 4]
      features_dim: 64
      background: true
    batch_size: 64
    buffer_size: 25000
    train_freq: 4
    target_update_interval: 250
    exploration_initial_eps: 0.1
    exploration_final_eps: 0.1
    carry: false
    learning_rate: 0.001
  tuning:
    metric: regret
    best: 16830.8
    trials: 3
    seeds: 5
    settings: {tasks: 1, episodes: 150}
