title: Action sequences that recur
summary: >-
  The problems are mazes and rooms in which moving by one cell takes a secret sequence of actions, called a word. The
  same words work in every cell. The control problem is the Towers of Hanoi, which has no such words. Each seed draws
  its own layouts and words. Our agents are tuned for this suite, each with the same budget, on other seeds.
protocol: fair-suite
seeds: 30
minutes_per_run: 0.02
settings:
  problems:
    trial:
      env:
        id: Compose/Gait-v0
        kwargs: {layout: "maze:15x15:{seed}", gait_seed: "{seed}", max_episode_steps: 20000}
      steps: 40000
    slip:
      env:
        id: Compose/Gait-v0
        kwargs: {layout: "maze:21x21:{seed}", slip: 0.1, gait_seed: "{seed}", max_episode_steps: 20000}
      steps: 200000
    rooms:
      env:
        id: Compose/Gait-v0
        kwargs: {layout: "rooms:21x21:{seed}", word_lengths: [4, 7], gait_seed: "{seed}", max_episode_steps: 20000}
      steps: 200000
    large:
      env:
        id: Compose/Gait-v0
        kwargs:
          {layout: "maze:31x31:{seed}", n_primitives: 8, word_lengths: [4, 7], gait_seed: "{seed}", max_episode_steps: 20000}
      steps: 400000
    control:
      env: {id: Compose/Hanoi-v0, kwargs: {n_disks: 7, max_episode_steps: 20000}}
      steps: 30000
arms:
  macro-planner: {algo: macro-planner, tuned: macro-v2.macro-planner}
  prioritized-sweeping: {algo: prioritized-sweeping, tuned: macro-v2.prioritized-sweeping, is_flat_planner: true}
  q-learning:
    algo: q-learning
    tuned: macro-v2.q-learning
    search: &values  # paths are long here, so q_init reaches lower than it usually does
      learning_rate: {choices: [0.02, 0.1, 0.3, 0.5, 0.7, 1.0]}
      epsilon: {choices: [0.0, 0.003, 0.01, 0.03, 0.1]}
      q_init: {choices: [-10000, -3000, -1000, -300, -100, -30, 0]}
  dyna-q:
    algo: dyna-q
    tuned: macro-v2.dyna-q
    search: {<<: *values, planning_steps: {choices: [5, 10, 20, 50]}}
  hmac:
    algo: hmac
    tuned: macro-v2.hmac
    params: {capacity: 256}
    search: *values
  hmac-plus:
    algo: hmac-plus
    tuned: macro-v2.hmac-plus
    search: {<<: *values, replays: {choices: [1, 2, 4]}}
  no-words:
    algo: macro-planner
    tuned: macro-v2.macro-planner
    params: {max_length: 1}
    note: macro-planner whose words are limited to one action
  random: {algo: random}
metrics: [geometric_regret, regret/trial, regret/slip, regret/rooms, regret/large, regret/control]
claims:
  - text: Without slip, the planner with action words has less regret than a flat planner
    checks:
      - {metric: relative_regret/trial, arm: macro-planner, against: prioritized-sweeping, above: 1}
      - {metric: relative_regret/rooms, arm: macro-planner, against: prioritized-sweeping, above: 1}
      - {metric: relative_regret/large, arm: macro-planner, against: prioritized-sweeping, above: 1}
  - text: With slip, the planner with action words has less regret than a flat planner
    checks: [{metric: relative_regret/slip, arm: macro-planner, against: prioritized-sweeping, above: 1}]
  - text: In the Towers of Hanoi, the planner with action words has no more regret than the flat planner
    checks: [{metric: relative_regret/control, arm: macro-planner, below: 1}]
  - text: Without its action words, the planner has at least twice the regret
    note: our ablation
    checks: [{metric: relative_regret, arm: macro-planner, against: no-words, above: 2}]
figures:
  - {kind: relative, title: Ranking}
  - {kind: problems, title: Relative regret on each problem}
  - {kind: curves, title: Regret on each problem, log: true}
