title: "HMAC in Doom: Deadly Corridor, at the published size"
summary: >-
  The agent must reach a vest at the end of Doom's Deadly Corridor. The settings are those of the thesis's Chapter 2:
  Adam at 1e-5, a buffer of 10,000, an update after every step, 50 tests an epoch and 100,000 tics, which are the
  game's units of time. Each action costs a penalty, and death costs nothing. The native arms get the game's own reward.
  HMAC makes its macros after greedy tests, whose tics are not counted.
protocol: doom
env: {id: Compose/DoomCorridor-v0, kwargs: {death_cost: 0}}
seeds: 10
minutes_per_run: 3
arms:
  dqn:
    algo: smdp-dqn
    params: &dqn
      network: {convs: [[32, 8, 4], [64, 4, 2]], features_dim: 512}
      learning_rate: 1e-5
      buffer_size: 1e4
      train_freq: 1
      exploration_final_eps: 0.1
  hmac-dqn: {algo: hmac-dqn, params: &hmac {<<: *dqn, variant: thesis}}
  hmac-dqn-per-decision: {algo: hmac-dqn, params: {<<: *hmac, discount: decision}, note: "counts a whole macro as one step, with one penalty and one discount"}
  dqn-native: {algo: smdp-dqn, params: *dqn, env_kwargs: &native {reward: native, death_cost: 100}}
  hmac-dqn-native: {algo: hmac-dqn, params: *hmac, env_kwargs: *native}
  always-forward: {algo: fixed-action, params: {action: 2}, note: walks forward and never learns}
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
  - text: With the game's own reward, DQN reaches the vest in at least half of its tests after one epoch
    source: Chapter 2
    checks:
      - {metric: success_first, arm: dqn-native, above: 0.5, published: learnt}
  - text: With the game's own reward, HMAC reaches the vest in at least half of its tests after one epoch
    variant: γ for each step of a macro
    source: Chapter 2
    checks:
      - {metric: success_first, arm: hmac-dqn-native, above: 0.5, published: learnt}
  - text: HMAC learns about 12 macros, to within a factor of two
    variant: γ for each step of a macro
    source: Figure A.2
    checks:
      - {metric: macros, arm: hmac-dqn, above: 6, below: 24, published: "12"}
  - text: HMAC learns about 12 macros, to within a factor of two
    variant: one γ and one penalty for a macro
    source: Figure A.2
    checks:
      - {metric: macros, arm: hmac-dqn-per-decision, above: 6, below: 24, published: "12"}
  - text: HMAC reaches the vest at least as often as an agent that always walks forward
    variant: one γ and one penalty for a macro
    checks:
      - {metric: success_late, arm: always-forward, against: hmac-dqn-per-decision, above: 1}
figures:
  - {kind: curves, title: "Chapter 2, Figure 2: greedy tests", of: [test_reward, test_success]}
  - {kind: curves, title: "Figure A.2: macros learnt", of: [macros]}
  - {kind: macro-tree, title: "A.1.3: the first action of the final policy", arms: [hmac-dqn, hmac-dqn-per-decision]}
