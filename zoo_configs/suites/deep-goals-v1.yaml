title: Goals that are told, for networks
summary: >-
  Each episode draws a start and a goal on a map, and the agent is told both as a row and a column. The control problem
  is a map without walls. Each seed draws its own maps, and its own pairs of a start and a goal. The arms are tuned
  on two smaller problems, on another seed.
protocol: deep-suite
seeds: 10
minutes_per_run: 1
settings:
  problems:
    trial:
      env: {id: Compose/GoalMaze-v0, kwargs: {layout: "rooms:7x15:{seed}", max_episode_steps: 50}}
      steps: 200000
      levels: 3000
      held_out: 300
    maze:
      env: {id: Compose/GoalMaze-v0, kwargs: {layout: "maze:15x15:{seed}", max_episode_steps: 150}}
      steps: 500000
      levels: 8000
      held_out: 800
    large:
      env: {id: Compose/GoalMaze-v0, kwargs: {layout: "rooms:33x33:{seed}", max_episode_steps: 150}}
      steps: 700000
      levels: 50000
      held_out: 2000
    control:
      env: {id: Compose/GoalMaze-v0, kwargs: {layout: open, max_episode_steps: 50}}
      steps: 150000
      levels: 20000
      held_out: 2000
arms:
  lovr-dqn:
    algo: lovr-dqn
    tuned: deep-goals-v1.lovr-dqn
    params: &ours
      <<: &replay
        n_envs: 64
        policy_kwargs: {net_arch: [128, 128]}
        batch_size: 256
        train_freq: 1
        buffer_size: 200000
        exploration_final_eps: 0.05
      learning_starts: 1000
      exploration_fraction: 0.005
      exploration_final_eps: 0
      target_update_interval: 64
      layer_norm: true
      center_inputs: true
      weight_decay: 0.1
      recall: 1
    search:
      learning_rate: &rates {choices: [lin_2e-3, lin_3e-3, lin_4e-3, lin_6e-3]}
      gamma: {low: 0.85, high: 0.95}
      hindsight: &shares {low: 0.2, high: 0.6}
      revisit_eps: &revisits {low: 0.1, high: 0.6}
      tau: &syncs {low: 0.15, high: 1, log: true}
  no-landmarks:
    algo: lovr-dqn
    tuned: deep-goals-v1.lovr-dqn
    seeds: 3
    params: {landmarks: 0}
    note: lovr-dqn that heads straight for the goal
  smdp-dqn:
    algo: smdp-dqn
    tuned: deep-goals-v1.smdp-dqn
    is_flat_learner: true
    note: with hindsight, a bonus and recall
    params: {<<: *ours, n_steps: 4, trace_decay: 0.75}
    search:
      learning_rate: *rates
      gamma: {low: 0.94, high: 0.975}
      hindsight: *shares
      revisit_eps: *revisits
      tau: *syncs
      novelty_bonus: {low: 0.002, high: 0.02, log: true}
  dqn:
    algo: dqn
    tuned: deep-goals-v1.dqn
    is_flat_learner: true
    seeds: 5
    note: with SB3's HER
    params:
      <<: *replay
      replay_buffer_class: HerReplayBuffer
      learning_starts: 10000  # HER needs a finished episode
    search:
      learning_rate: {choices: [lin_1e-3, lin_2e-3, lin_4e-3]}
      gamma: {low: 0.8, high: 0.97}
      target_update_interval: {choices: [250, 1000, 4000]}
      exploration_fraction: {low: 0.05, high: 0.5}
      replay_buffer_kwargs: {choices: [{n_sampled_goal: 1}, {n_sampled_goal: 2}, {n_sampled_goal: 4}]}
  ppo:
    algo: ppo
    tuned: deep-goals-v1.ppo
    is_flat_learner: true
    seeds: 5
    params: {n_envs: 64, batch_size: 256, n_epochs: 4}
    search:
      learning_rate: *rates
      gamma: {low: 0.9, high: 0.99}
      gae_lambda: {low: 0.7, high: 0.95}
      n_steps: {choices: [8, 16, 32]}
      ent_coef: {low: 0.003, high: 0.1, log: true}
      normalize: {choices: [false, {norm_obs: false}]}
  prioritized-sweeping:
    algo: prioritized-sweeping
    tuned: deep-goals-v1.prioritized-sweeping
    settings: {obs_type: index}
    note: sees the state's number
  random: {algo: random, settings: {obs_type: index}}
metrics: [geometric_regret, regret/trial, regret/maze, regret/large, regret/control, late_regret, train_return,
  held_out_return, train_success, held_out_success]
claims:
  - text: LOVR with networks has less regret than our flat learner
    checks:
      - {metric: relative_regret/trial, arm: lovr-dqn, against: smdp-dqn, above: 1}
      - {metric: relative_regret/maze, arm: lovr-dqn, against: smdp-dqn, above: 1}
      - {metric: relative_regret/large, arm: lovr-dqn, against: smdp-dqn, above: 1}
  - text: It gains by its landmarks
    checks: [{metric: relative_regret, arm: lovr-dqn, against: no-landmarks, above: 1}]
  - text: Random actions have at least twice the regret of our flat learner
    checks: [{metric: relative_regret, arm: smdp-dqn, against: random, above: 2}]
  - text: Our flat learner has less regret than SB3's PPO and DQN
    checks: [{metric: relative_regret, arm: smdp-dqn, against: [ppo, dqn], above: 1}]
figures:
  - {kind: relative, title: Ranking}
  - {kind: problems, title: Relative regret on each problem}
  - {kind: learning, title: Learning curves}
  - {kind: learnt, title: "Landmarks, and a route, on seed 0", arms: [lovr-dqn]}
