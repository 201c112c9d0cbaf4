dqn:
  algo: dqn
  params:
    n_envs: 64
    policy_kwargs:
      net_arch: [128, 128]
    batch_size: 256
    train_freq: 2
    learning_starts: 2000
    exploration_final_eps: 0.05
    learning_rate: lin_2e-3
    gamma: 0.941
    n_steps: 3
    buffer_size: 100000
    target_update_interval: 1000
    exploration_fraction: 0.168
  tuning:
    metric: geometric_regret
    best: 123921.99999999996
    trials: 12
    seeds: 2
    settings:
      only: [trial]
hmac-dqn:
  algo: hmac-dqn
  params:
    n_envs: 64
    policy_kwargs:
      net_arch: [128, 128]
    batch_size: 256
    train_freq: 2
    learning_starts: 2000
    exploration_final_eps: 0
    exploration_fraction: 0.03
    target_update_interval: 250
    layer_norm: true
    center_inputs: true
    n_steps: 3
    trace_decay: 0.83
    recall: 1
    learning_rate: lin_7e-4
    gamma: 0.895
    buffer_size: 10000
    novelty_bonus: 0.044
    revisit_eps: 0.257
  tuning:
    metric: geometric_regret
    best: 9514.000000000004
    trials: 12
    seeds: 2
    settings:
      only: [trial]
ppo:
  algo: ppo
  params: {n_envs: 64, batch_size: 256, n_epochs: 4, learning_rate: lin_1e-3, gamma: 0.921, gae_lambda: 0.905, n_steps: 16,
    ent_coef: 0.0227, normalize: false}
  tuning:
    metric: geometric_regret
    best: 39976.00000000002
    trials: 12
    seeds: 2
    settings:
      only: [trial]
prioritized-sweeping:
  algo: prioritized-sweeping
  params: {curiosity: 0.1, confidence: 0.3, optimism: 0, retry_cost: 100, second_exit_cost: 100}
  tuning:
    metric: geometric_regret
    best: 23230.500000000022
    trials: 12
    seeds: 2
    settings:
      only: [trial]
smdp-dqn:
  algo: smdp-dqn
  params:
    n_envs: 64
    policy_kwargs:
      net_arch: [128, 128]
    batch_size: 256
    train_freq: 2
    learning_starts: 2000
    exploration_final_eps: 0
    exploration_fraction: 0.03
    target_update_interval: 250
    layer_norm: true
    center_inputs: true
    n_steps: 3
    trace_decay: 0.83
    recall: 1
    learning_rate: lin_1e-3
    gamma: 0.871
    buffer_size: 20000
    novelty_bonus: 0.0531
    revisit_eps: 0.368
  tuning:
    metric: geometric_regret
    best: 9946.500000000004
    trials: 12
    seeds: 2
    settings:
      only: [trial]
