title: "HMAC in Doom: My Way Home, at the published size"
summary: >-
  The agent must find a vest in Doom's My Way Home. The settings are those of the thesis's Appendix A.1.2: Adam at 1e-3,
  a buffer of 100,000, an update after every step, and 50 tests an epoch.
protocol: doom
env: {id: Compose/DoomMyWayHome-v0, kwargs: {death_cost: 0}}
minutes_per_run: 14
arms:
  dqn:
    algo: smdp-dqn
    params: &dqn
      network: {convs: [[32, 8, 4], [64, 4, 2]], features_dim: 512}
      learning_rate: 1e-3
      buffer_size: 1e5
      train_freq: 1
      exploration_final_eps: 0.1
  hmac-dqn: {algo: hmac-dqn, params: &hmac {<<: *dqn, variant: thesis}}
  hmac-dqn-per-decision: {algo: hmac-dqn, params: {<<: *hmac, discount: decision}, note: "counts a whole macro as one step, with one penalty and one discount"}
  dqn-native: {algo: smdp-dqn, params: *dqn, env_kwargs: &native {reward: native, death_cost: 100}}
  hmac-dqn-native: {algo: hmac-dqn, params: *hmac, env_kwargs: *native}
metrics: [success_late, reward_late, success_first, macros]
claims:
  - text: With a penalty for each action, HMAC learns to reach the vest in at least half of its tests
    variant: γ for each step of a macro
    source: Chapter 2, Figure 2
    checks:
      - {metric: success_late, arm: hmac-dqn, above: 0.5, published: solves the task}
  - text: With a penalty for each action, HMAC learns to reach the vest in at least half of its tests
    variant: one γ and one penalty for a macro
    source: Chapter 2, Figure 2
    checks:
      - {metric: success_late, arm: hmac-dqn-per-decision, above: 0.5, published: solves the task}
  - text: "With a penalty for each action, DQN makes no progress: it reaches the vest in at most 20% of its tests"
    source: Chapter 2, Figure 2
    checks:
      - {metric: success_late, arm: dqn, below: 0.2, published: no progress}
figures:
  - {kind: curves, title: "Chapter 2, Figure 2: greedy tests", of: [test_reward, test_success]}
  - {kind: curves, title: "Figure A.2: macros learnt", of: [macros]}
  - {kind: macro-tree, title: "A.1.3: the first action of the final policy", arms: [hmac-dqn, hmac-dqn-per-decision]}
