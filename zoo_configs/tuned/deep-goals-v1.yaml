dqn:
  algo: dqn
  params:
    n_envs: 64
    policy_kwargs:
      net_arch: [128, 128]
    batch_size: 256
    train_freq: 1
    buffer_size: 200000
    exploration_final_eps: 0.05
    replay_buffer_class: HerReplayBuffer
    learning_starts: 10000
    learning_rate: lin_4e-3
    gamma: 0.893
    target_update_interval: 4000
    exploration_fraction: 0.372
    replay_buffer_kwargs: {n_sampled_goal: 4}
  tuning:
    metric: geometric_regret
    best: 179097.62306630414
    trials: 12
    seeds: 1
    settings:
      only: [trial, maze]
lovr-dqn:
  algo: lovr-dqn
  params:
    n_envs: 64
    policy_kwargs:
      net_arch: [128, 128]
    batch_size: 256
    train_freq: 1
    buffer_size: 200000
    exploration_final_eps: 0
    learning_starts: 1000
    exploration_fraction: 0.005
    target_update_interval: 64
    layer_norm: true
    center_inputs: true
    weight_decay: 0.1
    recall: 1
    learning_rate: lin_3e-3
    gamma: 0.922
    hindsight: 0.2
    revisit_eps: 0.251
    tau: 0.198
  tuning:
    metric: geometric_regret
    best: 16075.894718490776
    trials: 12
    seeds: 1
    settings:
      only: [trial, maze]
ppo:
  algo: ppo
  params:
    n_envs: 64
    batch_size: 256
    n_epochs: 4
    learning_rate: lin_4e-3
    gamma: 0.964
    gae_lambda: 0.773
    n_steps: 16
    ent_coef: 0.0687
    normalize: {norm_obs: false}
  tuning:
    metric: geometric_regret
    best: 107216.81306119854
    trials: 12
    seeds: 1
    settings:
      only: [trial, maze]
prioritized-sweeping:
  algo: prioritized-sweeping
  params: {curiosity: 0.03, confidence: 2, optimism: 0, retry_cost: 300, second_exit_cost: 1000}
  tuning:
    metric: geometric_regret
    best: 23604.042259748647
    trials: 12
    seeds: 1
    settings:
      only: [trial, maze]
smdp-dqn:
  algo: smdp-dqn
  params:
    n_envs: 64
    policy_kwargs:
      net_arch: [128, 128]
    batch_size: 256
    train_freq: 1
    buffer_size: 200000
    exploration_final_eps: 0
    learning_starts: 1000
    exploration_fraction: 0.005
    target_update_interval: 64
    layer_norm: true
    center_inputs: true
    weight_decay: 0.1
    recall: 1
    n_steps: 4
    trace_decay: 0.75
    learning_rate: lin_4e-3
    gamma: 0.97
    hindsight: 0.301
    revisit_eps: 0.216
    tau: 0.304
    novelty_bonus: 0.00599
  tuning:
    metric: geometric_regret
    best: 31055.98296624981
    trials: 12
    seeds: 1
    settings:
      only: [trial, maze]
