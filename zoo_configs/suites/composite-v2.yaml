title: Subgoals that tasks share
summary: >-
  Each problem is a room with up to 60 tasks, which are made of the same few goals. In the control problem, no two tasks
  share a goal. Each seed draws its own rooms and tasks. Our agents are tuned for this suite, each with the same budget,
  on other seeds.
protocol: fair-suite
seeds: 30
minutes_per_run: 0.06
settings:
  problems:
    trial:
      env:
        id: Compose/RandomRoom-v0
        kwargs: {size: 12, n_goals: 6, n_composite: 24, layout_seed: "{seed}", max_episode_steps: 2000}
      steps: 100000
    slip:
      env:
        id: Compose/RandomRoom-v0
        kwargs: {size: 16, n_goals: 8, n_composite: 52, slip: 0.1, layout_seed: "{seed}", max_episode_steps: 2000}
      steps: 300000
    and-or:
      env:
        id: Compose/RandomRoom-v0
        kwargs: {size: 16, n_goals: 8, n_composite: 32, operators: ">&|", layout_seed: "{seed}", max_episode_steps: 2000}
      steps: 300000
    large:
      env:
        id: Compose/RandomRoom-v0
        kwargs: {size: 32, n_goals: 8, n_composite: 52, layout_seed: "{seed}", max_episode_steps: 2000}
      steps: 600000
    control:
      env:
        id: Compose/RandomRoom-v0
        kwargs: {size: 16, n_goals: 24, n_composite: 0, layout_seed: "{seed}", max_episode_steps: 2000}
      steps: 100000
arms:
  cq-planner: {algo: cq-planner, tuned: composite-v2.cq-planner}
  shared-moves: {algo: shared-moves, tuned: composite-v2.shared-moves, is_flat_planner: true}
  prioritized-sweeping: {algo: prioritized-sweeping, tuned: composite-v2.prioritized-sweeping, is_flat_planner: true}
  counterfactual: {algo: counterfactual, tuned: composite-v2.counterfactual, note: is told what the tasks are made of}
  cq-l-plus: {algo: cq-l-plus, tuned: composite-v2.cq-l-plus}
  cq-l: {algo: cq-l, tuned: composite-v2.cq-l, params: {n_modules: 8}}
  dyna-q: {algo: dyna-q, tuned: composite-v2.dyna-q, settings: {obs_type: index}, note: sees each state as one number}
  q-learning: {algo: q-learning, tuned: composite-v2.q-learning}
  no-subgoals:
    algo: cq-planner
    tuned: composite-v2.cq-planner
    params: {search_cost: 0}
    note: cq-planner that does not try subgoals first
  random: {algo: random}
metrics: [geometric_regret, regret/trial, regret/slip, regret/and-or, regret/large, regret/control]
claims:
  - text: The planner with subgoals has less regret than a flat one with a model for each task
    checks: [{metric: relative_regret, arm: cq-planner, against: prioritized-sweeping, above: 1}]
  - text: The planner with subgoals has less regret than a flat one with one model for all tasks
    checks: [{metric: relative_regret, arm: cq-planner, against: shared-moves, above: 1}]
  - text: The planner with subgoals has less regret than a Q-learner that is told what the tasks are made of
    checks: [{metric: relative_regret, arm: cq-planner, against: counterfactual, above: 1}]
  - text: Without its subgoals, the planner has at least twice the regret
    note: our ablation
    checks: [{metric: relative_regret, arm: cq-planner, against: no-subgoals, above: 2}]
figures:
  - {kind: relative, title: Ranking}
  - {kind: problems, title: Relative regret on each problem}
  - {kind: curves, title: Regret on each problem, log: true}
