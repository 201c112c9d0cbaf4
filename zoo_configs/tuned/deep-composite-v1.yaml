compositional-dqn:
  algo: compositional-dqn
  params:
    n_envs: 64
    policy_kwargs:
      net_arch: [128, 128]
    batch_size: 256
    train_freq: 2
    learning_starts: 1000
    buffer_size: 50000
    exploration_final_eps: 0
    exploration_fraction: 0.005
    target_update_interval: 128
    layer_norm: true
    center_inputs: true
    payoff: 1
    learning_rate: lin_4e-3
    gamma: 0.848
    weight_decay: 0.163
    revisit_eps: 0.484
    exit_sparsity: 0.282
  tuning:
    metric: geometric_regret
    best: 15428.914154923563
    trials: 12
    seeds: 1
    settings:
      only: [trial, letters]
dqn:
  algo: dqn
  params:
    n_envs: 64
    policy_kwargs:
      net_arch: [128, 128]
    batch_size: 256
    train_freq: 2
    learning_starts: 2000
    buffer_size: 50000
    exploration_final_eps: 0.05
    learning_rate: lin_4e-3
    gamma: 0.759
    target_update_interval: 4000
    exploration_fraction: 0.135
  tuning:
    metric: geometric_regret
    best: 125107.07673029527
    trials: 12
    seeds: 1
    settings:
      only: [trial, letters]
ppo:
  algo: ppo
  params: {n_envs: 64, batch_size: 256, n_epochs: 4, learning_rate: lin_6e-3, gamma: 0.865, gae_lambda: 0.892, n_steps: 32,
    ent_coef: 0.0317, normalize: false}
  tuning:
    metric: geometric_regret
    best: 113319.22061150968
    trials: 12
    seeds: 1
    settings:
      only: [trial, letters]
prioritized-sweeping:
  algo: prioritized-sweeping
  params: {curiosity: 0.1, confidence: 2, optimism: null, retry_cost: 30, second_exit_cost: 10}
  tuning:
    metric: geometric_regret
    best: 162874.6802176446
    trials: 12
    seeds: 1
    settings:
      only: [trial, letters]
smdp-dqn:
  algo: smdp-dqn
  params:
    n_envs: 64
    policy_kwargs:
      net_arch: [128, 128]
    batch_size: 256
    train_freq: 2
    learning_starts: 1000
    buffer_size: 50000
    exploration_final_eps: 0
    exploration_fraction: 0.005
    target_update_interval: 128
    layer_norm: true
    center_inputs: true
    policy: StagePolicy
    n_steps: 3
    trace_decay: 0.7
    progress_bonus: 1
    recall: 1
    learning_rate: lin_4e-3
    gamma: 0.67
    weight_decay: 0.0805
    revisit_eps: 0.274
    novelty_bonus: 0.0105
  tuning:
    metric: geometric_regret
    best: 24412.015156475707
    trials: 12
    seeds: 1
    settings:
      only: [trial, letters]
