title: Planners where their structure is absent
summary: >-
  The Towers of Hanoi have one task, one goal, and no action that fits no word. All four planners have their default
  parameters. Neither they nor the env draw anything, so all seeds are the same.
protocol: fair-suite
seeds: 2
settings:
  problems:
    five-disks: {env: {id: Compose/Hanoi-v0, kwargs: {n_disks: 5}}, steps: 5000}
    seven-disks: {env: {id: Compose/Hanoi-v0, kwargs: {n_disks: 7, max_episode_steps: 20000}}, steps: 30000}
    nine-disks: {env: {id: Compose/Hanoi-v0, kwargs: {n_disks: 9, max_episode_steps: 200000}}, steps: 300000}
arms:
  prioritized-sweeping: {algo: prioritized-sweeping, is_flat_planner: true}
  cq-planner: {algo: cq-planner}
  macro-planner: {algo: macro-planner}
  landmark-planner: {algo: landmark-planner}
metrics: [geometric_regret, regret/five-disks, regret/seven-disks, regret/nine-disks]
claims:
  - text: Subgoals cost at most 1.25 times the flat planner's regret
    source: our target
    checks: [{metric: relative_regret, arm: cq-planner, below: 1.25}]
  - text: Words cost at most 1.25 times the flat planner's regret
    source: our target
    checks: [{metric: relative_regret, arm: macro-planner, below: 1.25}]
  - text: Landmarks cost at most 1.25 times the flat planner's regret
    source: our target
    checks: [{metric: relative_regret, arm: landmark-planner, below: 1.25}]
figures:
  - {kind: curves, title: Regret on each problem}
