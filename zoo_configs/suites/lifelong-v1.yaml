title: A lifetime of goals
summary: >-
  There are three grids of rising difficulty. In each, a hidden goal moves at regular intervals. Our agents are tuned
  for this suite, each with the same budget, on other seeds. LOVR's Phase I, the walk that learns its landmarks, is made
  with the goals in place, and its steps are charged.
protocol: fair-suite
settings:
  problems:
    open: {env: Compose/GoalGrid-v0, steps: 60000, tasks: 12}
    four-rooms: {env: {id: Compose/GoalGrid-v0, kwargs: {layout: four-rooms, slip: 0.15}}, steps: 60000, tasks: 12}
    large: {env: {id: Compose/GoalGrid-v0, kwargs: {layout: "rooms:19x19:0", slip: 0.15}}, steps: 100000, tasks: 12}
arms:
  q-learning: {algo: q-learning, tuned: lifelong-v1.q-learning}
  lovr1: {algo: lovr, tuned: lifelong-v1.lovr1, params: {landmarks: 9, phase_one_steps: 15000}}
  lovr-plus: {algo: lovr-plus, tuned: lifelong-v1.lovr-plus, params: {phase_one_steps: 15000}}
  all-goals: {algo: all-goals, tuned: lifelong-v1.all-goals}
  dyna-q: {algo: dyna-q, tuned: lifelong-v1.dyna-q}
  prioritized-sweeping: {algo: prioritized-sweeping, tuned: lifelong-v1.prioritized-sweeping, is_flat_planner: true}
  landmark-planner: {algo: landmark-planner, tuned: lifelong-v1.landmark-planner}
  random: {algo: random}
metrics: [geometric_regret, regret/open, regret/four-rooms, regret/large]
claims:
  - text: The planner with landmarks has no more regret than the flat planner
    checks: [{metric: relative_regret, arm: landmark-planner, below: 1}]
figures:
  - {kind: relative, title: Ranking}
  - {kind: problems, title: Relative regret on each problem}
  - {kind: curves, title: Regret on each problem, log: true}
