title: CQ-L with networks
summary: >-
  Each arm trains on Singh's six tasks for 40,000 steps, and an episode is cut off after 200 steps. Every arm sees the
  row, the column, the task's number and which of its goals are done. All have the same hidden layers for their
  Q-values, and the same budget for tuning.
protocol: train
env: {id: Compose/Room-v0, kwargs: {obs_type: factored, max_episode_steps: 200}}
settings: {steps: 40000, tests: 100}
seeds: 30
minutes_per_run: 0.6
arms:
  dqn:
    algo: smdp-dqn
    tuned: cql-networks.dqn
    params: &shared
      n_envs: 4
      train_freq: 1
      batch_size: 64
      buffer_size: 40000
      exploration_steps: 5000
      policy_kwargs: {net_arch: [128, 128]}
    search: &search
      learning_rate: {low: 5e-4, high: 1e-2, log: true}
      gamma: {choices: [0.8, 0.9, 0.95, 0.99]}
      target_update_interval: {choices: [40, 100, 250]}
      exploration_final_eps: {choices: [0.02, 0.05, 0.1, 0.2]}
  cq-dqn-exits:
    algo: compositional-dqn
    tuned: cql-networks.cq-dqn-exits
    params: {<<: *shared, layer_norm: false, center_inputs: false, revisit_eps: 0, learning_starts: 100}  # as in DQN
    search: *search
  cq-dqn-values:
    algo: compositional-dqn
    tuned: cql-networks.cq-dqn-values
    params: {<<: *shared, competition: values, n_modules: 3}
    search: {<<: *search, sigma: {choices: [0.1, 0.3, 1.0]}, gate_entropy: {choices: [0, 1e-4, 1e-3]}}
    note: has three modules that compete to predict values, as in Singh's Appendix B
metrics: [regret, return]
claims:
  - text: CQ-L with networks has less regret than a DQN that sees the same observations
    variant: modules compete to predict exits
    checks:
      - {metric: regret, arm: cq-dqn-exits, against: dqn, above: 1}
  - text: CQ-L with networks has less regret than a DQN that sees the same observations
    variant: modules compete to predict values
    checks:
      - {metric: regret, arm: cq-dqn-values, against: dqn, above: 1}
figures:
  - {kind: curves, title: Cumulative regret, of: [regret]}
  - {kind: seeds, title: "Regret and the final greedy return, seed by seed", of: [regret, return]}
