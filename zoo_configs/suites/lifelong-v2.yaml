title: Routes that goals share
summary: >-
  The problems are rooms and a maze, in which a hidden goal moves at regular intervals, up to 100 times. In the control
  problem, it stays where it is. Each seed draws its own layouts and goals. Our agents are tuned for this suite, each
  with the same budget, on other seeds. LOVR's Phase I, the walk that learns its landmarks, is made with the goals in
  place, and its steps are charged.
protocol: fair-suite
seeds: 30
minutes_per_run: 0.05
settings:
  problems:
    trial:
      env: {id: Compose/GoalGrid-v0, kwargs: {layout: "rooms:31x31:{seed}", max_episode_steps: 20000}}
      steps: 100000
      tasks: 40
    slip:
      env: {id: Compose/GoalGrid-v0, kwargs: {layout: "rooms:41x41:{seed}", slip: 0.1, max_episode_steps: 20000}}
      steps: 300000
      tasks: 50
    maze:
      env: {id: Compose/GoalGrid-v0, kwargs: {layout: "maze:61x61:{seed}", max_episode_steps: 20000}}
      steps: 400000
      tasks: 60
    large:
      env: {id: Compose/GoalGrid-v0, kwargs: {layout: "rooms:101x101:{seed}", max_episode_steps: 20000}}
      steps: 2000000
      tasks: 100
    control:
      env: {id: Compose/GoalGrid-v0, kwargs: {layout: "rooms:41x41:{seed}", max_episode_steps: 20000}}
      steps: 40000
      tasks: 1
arms:
  landmark-planner: {algo: landmark-planner, tuned: lifelong-v2.landmark-planner}
  prioritized-sweeping:
    algo: prioritized-sweeping
    tuned: lifelong-v2.prioritized-sweeping
    params: {plan_everywhere: false}  # like landmark-planner, so that neither counts backups that only `predict` needs
    is_flat_planner: true
  q-learning:
    algo: q-learning
    tuned: lifelong-v2.q-learning
    search: &values  # paths are long here, so q_init reaches lower than it usually does
      learning_rate: {choices: [0.02, 0.1, 0.3, 0.5, 0.7, 1.0]}
      epsilon: {choices: [0.0, 0.003, 0.01, 0.03, 0.1]}
      q_init: {choices: [-10000, -3000, -1000, -300, -100, -30, 0]}
  dyna-q:
    algo: dyna-q
    tuned: lifelong-v2.dyna-q
    search: {<<: *values, planning_steps: {choices: [5, 10, 20, 50]}}
  lovr1:
    algo: lovr
    tuned: lifelong-v2.lovr1
    params: {landmarks: 9}
    search:
      <<: *values
      phase_one_steps: &phase_one {choices: [3000, 10000, 30000]}
      option_init: {choices: [-10000, -3000, -1000, -300, -100, -30, 0]}
  lovr-plus:
    algo: lovr-plus
    tuned: lifelong-v2.lovr-plus
    search: {<<: *values, phase_one_steps: *phase_one, kappa: {choices: [1.0, 1.1, 1.5]}}
  no-landmarks:
    algo: landmark-planner
    tuned: lifelong-v2.landmark-planner
    params: {n_landmarks: 0}
    note: landmark-planner without landmarks
  random: {algo: random}
metrics: [geometric_regret, regret/trial, regret/slip, regret/maze, regret/large, regret/control, backups, route_backups]
claims:
  - text: The planner with landmarks has no more regret than the flat planner
    checks: [{metric: relative_regret, arm: landmark-planner, below: 1}]
  - text: With landmarks, the planner computes fewer backups than the planners without
    checks:
      - {metric: backups, arm: landmark-planner, against: &flat [prioritized-sweeping, no-landmarks], above: 1}
      - {metric: backups/large, arm: landmark-planner, against: *flat, above: 1}
  - text: With landmarks, the planner computes fewer backups when it plans routes to goals that it has found
    note: our ablation
    checks:
      - {metric: route_backups, arm: landmark-planner, against: *flat, above: 1}
      - {metric: route_backups/large, arm: landmark-planner, against: *flat, above: 1}
figures:
  - {kind: relative, title: Ranking}
  - {kind: problems, title: Relative regret on each problem}
  - {kind: curves, title: Regret on each problem, log: true}
