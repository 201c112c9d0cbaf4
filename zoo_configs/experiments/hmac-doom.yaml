title: HMAC in Doom
summary: >-
  The agent must reach a vest at the end of Doom's Deadly Corridor, at skill level 1. It has the thesis's network, and
  trains for 100,000 tics, which are the game's units of time. To fit a CPU, it uses Adam at 1e-4, an update every
  second step and 10 tests an epoch. Each action costs a penalty, except in the native arms, which get the game's own
  reward. As in the thesis, death costs nothing, except in the native arms and those named for it. HMAC also makes macros
  after its greedy tests, whose tics are not counted.
protocol: doom
env: {id: Compose/DoomCorridor-v0, kwargs: {death_cost: 0}}
settings: {tests: 10}
seeds: 5
minutes_per_run: 3
arms:
  dqn:
    algo: smdp-dqn
    params: &dqn
      network: {convs: [[32, 8, 4], [64, 4, 2]], features_dim: 512}
      learning_rate: 1e-4
      buffer_size: 1e4
      train_freq: 2
      exploration_final_eps: 0.1
  hmac-dqn: {algo: hmac-dqn, params: &hmac {<<: *dqn, variant: thesis}}
  hmac-dqn-per-decision: {algo: hmac-dqn, params: {<<: *hmac, discount: decision}, note: "counts a whole macro as one step, with one penalty and one discount"}
  dqn-native: {algo: smdp-dqn, params: *dqn, env_kwargs: &native {reward: native, death_cost: 100}}
  hmac-dqn-native: {algo: hmac-dqn, params: *hmac, env_kwargs: *native}
  dqn-death-cost: {algo: smdp-dqn, params: *dqn, env_kwargs: {death_cost: 100}, note: "is charged for a death, so dying never pays"}
  hmac-dqn-death-cost: {algo: hmac-dqn, params: *hmac, env_kwargs: {death_cost: 100}}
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
  - text: Where death has a cost, HMAC learns to reach the vest in at least half of its tests
    variant: γ for each step of a macro
    checks:
      - {metric: success_late, arm: hmac-dqn-death-cost, above: 0.5}
  - text: "Where death has a cost, DQN makes no progress: it reaches the vest in at most 20% of its tests"
    checks:
      - {metric: success_late, arm: dqn-death-cost, below: 0.2}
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
  - kind: curves
    title: "Chapter 2, Figure 2: greedy tests"
    of: [test_reward, test_success]
    arms: [dqn, hmac-dqn, hmac-dqn-per-decision, always-forward]
  - kind: curves
    title: The same on the native reward, and where death has a cost
    of: [test_reward, test_success]
    arms: [dqn-native, hmac-dqn-native, dqn-death-cost, hmac-dqn-death-cost]
  - {kind: curves, title: "Figure A.2: macros learnt", of: [macros]}
  - {kind: macro-tree, title: "A.1.3: the first action of the final policy", arms: [hmac-dqn, hmac-dqn-per-decision]}
