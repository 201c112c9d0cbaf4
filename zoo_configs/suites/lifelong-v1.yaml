title: A lifetime of goals
summary: >-
  There are three grids of rising difficulty. In each, a hidden goal moves at regular intervals. Our agents are tuned
  for this suite, each with the same budget, on other seeds. LOVR's Phase I, the walk that learns its landmarks, uses up
  the first of its steps.
protocol: suite
settings:
  problems:
    open: {env: Compose/GoalGrid-v0, steps: 60000, tasks: 12}
    four-rooms: {env: {id: Compose/GoalGrid-v0, kwargs: {layout: four-rooms, slip: 0.15}}, steps: 60000, tasks: 12}
    nine-rooms: {env: {id: Compose/GoalGrid-v0, kwargs: {layout: "rooms:19x19:0", slip: 0.15}}, steps: 100000, tasks: 12}
arms:
  q-learning: {algo: q-learning, tuned: lifelong-v1.q-learning}
  lovr1: {algo: lovr, tuned: lifelong-v1.lovr1, params: {landmarks: 9, phase_one_steps: 15000}}
  lovr-plus: {algo: lovr-plus, tuned: lifelong-v1.lovr-plus, params: {phase_one_steps: 15000}}
  all-goals: {algo: all-goals, tuned: lifelong-v1.all-goals}
  dyna-q: {algo: dyna-q, tuned: lifelong-v1.dyna-q}
  prioritized-sweeping: {algo: prioritized-sweeping, tuned: lifelong-v1.prioritized-sweeping}
  landmark-planner: {algo: landmark-planner, tuned: lifelong-v1.landmark-planner}
  random: {algo: random}
claims:
  - text: The planner with landmarks has at most 1.25 times the flat planner's regret
    source: our target
    checks: [{metric: regret, arm: prioritized-sweeping, against: landmark-planner, below: 1.25}]
figures:
  - {kind: scores, title: Ranking}
  - {kind: curves, title: Regret on each problem, log: true}
