title: Minigrid, for networks
summary: >-
  Each problem is 20 levels of a Minigrid env, of which the agent sees the usual 7×7 view, as zeros and ones. Each seed
  has its own levels. The arms are tuned on the smallest problem, on other seeds.
protocol: deep-suite
seeds: 10
minutes_per_run: 1
settings:
  problems:
    trial:
      env: {id: Compose/MiniGrid-v0, kwargs: {env_id: MiniGrid-DoorKey-5x5-v0, obs_type: one-hot}}
      steps: 250000
      levels: 20
      held_out: 10
    key-corridor:
      env: {id: Compose/MiniGrid-v0, kwargs: {env_id: MiniGrid-KeyCorridorS3R1-v0, obs_type: one-hot}}
      steps: 300000
      levels: 20
      held_out: 10
    multi-room:
      env: {id: Compose/MiniGrid-v0, kwargs: {env_id: MiniGrid-MultiRoom-N6-v0, obs_type: one-hot}}
      steps: 500000
      levels: 20
      held_out: 10
    door-key:
      env: {id: Compose/MiniGrid-v0, kwargs: {env_id: MiniGrid-DoorKey-8x8-v0, obs_type: one-hot}}
      steps: 600000
      levels: 20
      held_out: 10
arms:
  hmac-dqn:
    algo: hmac-dqn
    tuned: deep-minigrid-v1.hmac-dqn
    params: &ours
      <<: &replay
        n_envs: 64
        policy_kwargs: {net_arch: [128, 128]}
        batch_size: 256
        train_freq: 2
        learning_starts: 2000
        exploration_final_eps: 0.05
      exploration_fraction: 0.03
      exploration_final_eps: 0
      target_update_interval: 250
      layer_norm: true
      center_inputs: true
      n_steps: 3
      trace_decay: 0.83
      recall: 1
    search: &ranges
      learning_rate: &rates {choices: [lin_7e-4, lin_1e-3, lin_1.5e-3, lin_2e-3]}
      gamma: {low: 0.87, high: 0.92}
      buffer_size: {choices: [10000, 20000]}
      novelty_bonus: {low: 0.04, high: 0.07}
      revisit_eps: {low: 0.2, high: 0.6}
  smdp-dqn:
    algo: smdp-dqn
    tuned: deep-minigrid-v1.smdp-dqn
    is_flat_learner: true
    note: with a bonus and recall
    params: *ours
    search: *ranges
  no-recall:
    algo: smdp-dqn
    tuned: deep-minigrid-v1.smdp-dqn
    seeds: 5
    params: {recall: 0}
    note: smdp-dqn without recall
  dqn:
    algo: dqn
    tuned: deep-minigrid-v1.dqn
    is_flat_learner: true
    seeds: 5
    params: *replay
    search:
      learning_rate: *rates
      gamma: {low: 0.8, high: 0.95}
      n_steps: {choices: [1, 3]}
      buffer_size: {choices: [10000, 100000]}
      target_update_interval: {choices: [250, 1000, 4000]}
      exploration_fraction: {low: 0.05, high: 0.5}
  ppo:
    algo: ppo
    tuned: deep-minigrid-v1.ppo
    is_flat_learner: true
    seeds: 5
    params: {n_envs: 64, batch_size: 256, n_epochs: 4}
    search:
      learning_rate: *rates
      gamma: {low: 0.92, high: 0.97}
      gae_lambda: {low: 0.85, high: 0.95}
      n_steps: {choices: [16, 32]}
      ent_coef: {low: 0.015, high: 0.04, log: true}  # with less, PPO often stops exploring before its first successes
      normalize: {choices: [false, {norm_obs: false}]}
  prioritized-sweeping:
    algo: prioritized-sweeping
    tuned: deep-minigrid-v1.prioritized-sweeping
    settings: {obs_type: index}
    note: sees the state's number
  random: {algo: random, settings: {obs_type: index}}
metrics: [geometric_regret, regret/trial, regret/key-corridor, regret/multi-room, regret/door-key, late_regret,
  train_return, held_out_return, train_success, held_out_success]
claims:
  - text: HMAC with networks has less regret than our flat learner
    checks:
      - {metric: relative_regret/trial, arm: hmac-dqn, against: smdp-dqn, above: 1}
      - {metric: relative_regret/key-corridor, arm: hmac-dqn, against: smdp-dqn, above: 1}
      - {metric: relative_regret/multi-room, arm: hmac-dqn, against: smdp-dqn, above: 1}
      - {metric: relative_regret/door-key, arm: hmac-dqn, against: smdp-dqn, above: 1}
  - text: Our flat learner gains by recalling the steps of its successes
    checks: [{metric: relative_regret, arm: smdp-dqn, against: no-recall, above: 1}]
  - text: Random actions have at least twice the regret of our flat learner
    checks: [{metric: relative_regret, arm: smdp-dqn, against: random, above: 2}]
  - text: Our flat learner has less regret than SB3's PPO and DQN
    checks: [{metric: relative_regret, arm: smdp-dqn, against: [ppo, dqn], above: 1}]
figures:
  - {kind: relative, title: Ranking}
  - {kind: problems, title: Relative regret on each problem}
  - {kind: learning, title: Learning curves}
  - {kind: learnt, title: "The macros, on seed 0", arms: [hmac-dqn]}
