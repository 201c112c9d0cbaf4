title: Action words with default arguments
summary: >-
  Both planners have their default parameters, and none of these gaits has the size of one in a suite. Each seed draws
  its own layout and words.
protocol: fair-suite
seeds: 30
minutes_per_run: 0.02
settings:
  problems:
    maze-13:
      env:
        id: Compose/Gait-v0
        kwargs: {layout: "maze:13x13:{seed}", gait_seed: "{seed}", max_episode_steps: 20000}
      steps: 40000
    maze-23:
      env:
        id: Compose/Gait-v0
        kwargs: {layout: "maze:23x23:{seed}", n_primitives: 6, gait_seed: "{seed}", max_episode_steps: 20000}
      steps: 130000
    maze-37:
      env:
        id: Compose/Gait-v0
        kwargs: {layout: "maze:37x37:{seed}", gait_seed: "{seed}", max_episode_steps: 20000}
      steps: 340000
    rooms-27:
      env:
        id: Compose/Gait-v0
        kwargs: {layout: "rooms:27x27:{seed}", gait_seed: "{seed}", max_episode_steps: 20000}
      steps: 180000
    slip-23:
      env:
        id: Compose/Gait-v0
        kwargs: {layout: "maze:23x23:{seed}", slip: 0.1, gait_seed: "{seed}", max_episode_steps: 20000}
      steps: 200000
arms:
  prioritized-sweeping: {algo: prioritized-sweeping, is_flat_planner: true}
  macro-planner: {algo: macro-planner}
metrics: [geometric_regret, regret/maze-13, regret/maze-23, regret/maze-37, regret/rooms-27, regret/slip-23]
claims:
  - text: Without tuning, the planner with action words has less regret than the flat planner on every gait
    checks:
      - {metric: relative_regret/maze-13, arm: macro-planner, below: 1}
      - {metric: relative_regret/maze-23, arm: macro-planner, below: 1}
      - {metric: relative_regret/maze-37, arm: macro-planner, below: 1}
      - {metric: relative_regret/rooms-27, arm: macro-planner, below: 1}
      - {metric: relative_regret/slip-23, arm: macro-planner, below: 1}
figures:
  - {kind: problems, title: Relative regret on each problem}
  - {kind: curves, title: Regret on each problem}
