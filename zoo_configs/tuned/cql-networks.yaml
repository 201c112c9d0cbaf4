cq-dqn-exits:
  algo: compositional-dqn
  params:
    n_envs: 4
    train_freq: 1
    batch_size: 64
    buffer_size: 40000
    exploration_steps: 5000
    policy_kwargs:
      net_arch: [128, 128]
    learning_rate: 0.00174
    gamma: 0.95
    target_update_interval: 40
    exploration_final_eps: 0.05
  tuning:
    metric: regret
    best: 571.6499999999994
    trials: 6
    seeds: 5
    settings: {steps: 40000, tests: 100}
cq-dqn-values:
  algo: compositional-dqn
  params:
    n_envs: 4
    train_freq: 1
    batch_size: 64
    buffer_size: 40000
    exploration_steps: 5000
    policy_kwargs:
      net_arch: [128, 128]
    competition: values
    n_modules: 3
    learning_rate: 0.00185
    gamma: 0.8
    target_update_interval: 100
    exploration_final_eps: 0.05
    sigma: 0.3
    gate_entropy: 0
  tuning:
    metric: regret
    best: 848.6900000000002
    trials: 6
    seeds: 5
    settings: {steps: 40000, tests: 100}
dqn:
  algo: smdp-dqn
  params:
    n_envs: 4
    train_freq: 1
    batch_size: 64
    buffer_size: 40000
    exploration_steps: 5000
    policy_kwargs:
      net_arch: [128, 128]
    learning_rate: 0.0026
    gamma: 0.95
    target_update_interval: 40
    exploration_final_eps: 0.1
  tuning:
    metric: regret
    best: 902.2200000000008
    trials: 6
    seeds: 5
    settings: {steps: 40000, tests: 100}
