title: Composite tasks
summary: >-
  There are three rooms of rising difficulty. Each episode draws a task, which is to visit one or more goals. Our agents
  are tuned for this suite, each with the same budget, on other seeds.
protocol: fair-suite
settings:
  problems:
    room: {env: {id: Compose/Room-v0, kwargs: {max_episode_steps: 500}}, steps: 30000}
    unordered:
      env: {id: Compose/Room-v0, kwargs: {tasks: [A, B, C, A & B, (A | B) > C, A > B > A], slip: 0.1, max_episode_steps: 500}}
      steps: 50000
    many-tasks:
      env: {id: Compose/RandomRoom-v0, kwargs: {size: 8, n_goals: 4, n_composite: 10, max_episode_steps: 500}}
      steps: 80000
arms:
  q-learning: {algo: q-learning, tuned: composite-v1.q-learning}
  cq-l: {algo: cq-l, tuned: composite-v1.cq-l, params: {n_modules: 4}}
  cq-l-plus: {algo: cq-l-plus, tuned: composite-v1.cq-l-plus}
  counterfactual: {algo: counterfactual, tuned: composite-v1.counterfactual, note: is told what the tasks are made of}
  dyna-q: {algo: dyna-q, tuned: composite-v1.dyna-q, settings: {obs_type: index}, note: sees each state as one number}
  prioritized-sweeping: {algo: prioritized-sweeping, tuned: composite-v1.prioritized-sweeping, is_flat_planner: true}
  cq-planner: {algo: cq-planner, tuned: composite-v1.cq-planner}
  random: {algo: random}
metrics: [geometric_regret, regret/room, regret/unordered, regret/many-tasks]
claims:
  - text: The planner with subgoals has no more regret than the flat planner
    checks: [{metric: relative_regret, arm: cq-planner, below: 1}]
figures:
  - {kind: relative, title: Ranking}
  - {kind: problems, title: Relative regret on each problem}
  - {kind: curves, title: Regret on each problem, log: true}
