title: Planners on a problem in which hierarchy cannot help
summary: >-
  The Towers of Hanoi have one task, one goal and no secret words of actions, so subgoals, words and landmarks have
  nothing to offer. This tests that they do no harm. All four planners have their default parameters. Neither they nor
  the env are random, so all seeds give the same result.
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
  - text: The planner with subgoals has no more regret than the flat planner
    checks: [{metric: relative_regret, arm: cq-planner, below: 1}]
  - text: The planner with action words has no more regret than the flat planner
    checks: [{metric: relative_regret, arm: macro-planner, below: 1}]
  - text: The planner with landmarks has no more regret than the flat planner
    checks: [{metric: relative_regret, arm: landmark-planner, below: 1}]
figures:
  - {kind: curves, title: Regret on each problem}
