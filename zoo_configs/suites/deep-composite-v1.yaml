title: Subgoals that tasks share, for networks
summary: >-
  Each problem has 2,000 maps with letters on them, seen from the agent. A task is a sequence of letters, and the agent
  is told only its number and the progress. In the control problem, each task is a single letter. Each seed draws its
  own maps and tasks. The arms are tuned on two smaller problems, on another seed.
protocol: deep-suite
seeds: 10
minutes_per_run: 1
settings:
  problems:
    trial:
      env:
        id: Compose/Letters-v0
        kwargs: {size: 5, n_letters: 3, n_composite: 3, task_seed: "{seed}", step_reward: -1, success_reward: 0}
      steps: 250000
      levels: 2000
      held_out: 200
    letters:
      env:
        id: Compose/Letters-v0
        kwargs: {size: 7, n_letters: 4, n_composite: 16, task_seed: "{seed}", step_reward: -1, success_reward: 0}
      steps: 400000
      levels: 2000
      held_out: 200
    large:
      env:
        id: Compose/Letters-v0
        kwargs: {size: 7, n_letters: 7, n_composite: 43, task_seed: "{seed}", step_reward: -1, success_reward: 0}
      steps: 900000
      levels: 2000
      held_out: 200
    control:
      env:
        id: Compose/Letters-v0
        kwargs: {size: 7, n_letters: 8, n_composite: 0, step_reward: -1, success_reward: 0}
      steps: 350000
      levels: 2000
      held_out: 200
arms:
  compositional-dqn:
    algo: compositional-dqn
    tuned: deep-composite-v1.compositional-dqn
    params:
      <<: &ours
        <<: &replay
          n_envs: 64
          policy_kwargs: {net_arch: [128, 128]}
          batch_size: 256
          train_freq: 2
          learning_starts: 2000
          buffer_size: 50000
          exploration_final_eps: 0.05
        learning_starts: 1000
        exploration_fraction: 0.005
        exploration_final_eps: 0
        target_update_interval: 128
        layer_norm: true
        center_inputs: true
      payoff: 1
    search:
      learning_rate: &rates {choices: [lin_2e-3, lin_3e-3, lin_4e-3, lin_6e-3]}
      gamma: &discounts {low: 0.65, high: 0.85}
      weight_decay: &decays {low: 0.05, high: 0.3, log: true}
      revisit_eps: &revisits {low: 0.1, high: 0.6}
      exit_sparsity: {low: 0.15, high: 0.3}
  no-lookahead:
    algo: compositional-dqn
    tuned: deep-composite-v1.compositional-dqn
    seeds: 3
    params: {n_pairs: 0}
    note: compositional-dqn without its pairs of modules
  no-shared-steps:
    algo: compositional-dqn
    tuned: deep-composite-v1.compositional-dqn
    seeds: 3
    params: {shares_steps: false}
    note: compositional-dqn whose modules learn only from their own stages
  smdp-dqn:
    algo: smdp-dqn
    tuned: deep-composite-v1.smdp-dqn
    is_flat_learner: true
    note: with two bonuses, recall and a head for each stage
    params: {<<: *ours, policy: StagePolicy, n_steps: 3, trace_decay: 0.7, progress_bonus: 1, recall: 1}
    search:
      learning_rate: *rates
      gamma: *discounts
      weight_decay: *decays
      revisit_eps: *revisits
      novelty_bonus: {low: 0.005, high: 0.06, log: true}
  dqn:
    algo: dqn
    tuned: deep-composite-v1.dqn
    is_flat_learner: true
    seeds: 5
    params: *replay
    search:
      learning_rate: {choices: [lin_1e-3, lin_2e-3, lin_4e-3]}
      gamma: *discounts
      target_update_interval: {choices: [250, 1000, 4000]}
      exploration_fraction: {low: 0.05, high: 0.5}
  ppo:
    algo: ppo
    tuned: deep-composite-v1.ppo
    is_flat_learner: true
    seeds: 5
    params: {n_envs: 64, batch_size: 256, n_epochs: 4}
    search:
      learning_rate: *rates
      gamma: {low: 0.7, high: 0.95}
      gae_lambda: {low: 0.5, high: 0.95}
      n_steps: {choices: [8, 16, 32]}
      ent_coef: {low: 0.001, high: 0.05, log: true}
      normalize: {choices: [false, {norm_obs: false}]}
  prioritized-sweeping:
    algo: prioritized-sweeping
    tuned: deep-composite-v1.prioritized-sweeping
    settings: {obs_type: index}
    note: sees the state's number
  random: {algo: random, settings: {obs_type: index}}
metrics: [geometric_regret, regret/trial, regret/letters, regret/large, regret/control, late_regret, train_return,
  held_out_return, train_success, held_out_success]
claims:
  - text: CQ-L with networks has less regret than our flat learner
    checks:
      - {metric: relative_regret/trial, arm: compositional-dqn, against: smdp-dqn, above: 1}
      - {metric: relative_regret/letters, arm: compositional-dqn, against: smdp-dqn, above: 1}
      - {metric: relative_regret/large, arm: compositional-dqn, against: smdp-dqn, above: 1}
      - {metric: relative_regret/control, arm: compositional-dqn, against: smdp-dqn, above: 1}
  - text: It gains by sharing every step among its modules, and by looking ahead
    checks:
      - {metric: relative_regret, arm: compositional-dqn, against: no-shared-steps, above: 1}
      - {metric: relative_regret, arm: compositional-dqn, against: no-lookahead, above: 1}
  - text: Random actions have at least twice the regret of our flat learner
    checks: [{metric: relative_regret, arm: smdp-dqn, against: random, above: 2}]
  - text: Our flat learner has less regret than SB3's PPO and DQN
    checks: [{metric: relative_regret, arm: smdp-dqn, against: [ppo, dqn], above: 1}]
figures:
  - {kind: relative, title: Ranking}
  - {kind: problems, title: Relative regret on each problem}
  - {kind: learning, title: Learning curves}
  - {kind: learnt, title: "The module of each stage, on seed 0", arms: [compositional-dqn]}
