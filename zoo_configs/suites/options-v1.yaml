title: Option discovery
summary: >-
  A discovery method explores each map without a goal or a reward, and returns options. One fixed learner, SMDP
  Q-learning, then uses them on 20 goals in turn, and starts afresh for each. Every step of discovery counts as regret.
  The control problem is a map without doors. Each seed draws its own goals and, on the two larger maps, its own doors.
  Each method's number of options and length of walk are tuned, with the same budget, on other seeds. All but
  betweenness chose 128 options, the most that the search allows, and those options may start almost anywhere.
protocol: discovery
seeds: 30
minutes_per_run: 0.08
settings:
  # Of 30 settings tried on a tuning seed, this had the least regret over all methods, and nearly so without options.
  learner: {gamma: 1, learning_rate: 0.5, epsilon: 0, q_init: -30, intra: true}
  problems:
    trial:
      env: {id: Compose/GoalGrid-v0, kwargs: {layout: four-rooms, max_episode_steps: 20000}}
      discovery_steps: 10000
      steps: 200000
      tasks: 20
    slip:
      env: {id: Compose/GoalGrid-v0, kwargs: {layout: four-rooms, slip: 0.2, max_episode_steps: 20000}}
      discovery_steps: 20000
      steps: 400000
      tasks: 20
    rooms:
      env: {id: Compose/GoalGrid-v0, kwargs: {layout: "rooms:22x22:{seed}", max_episode_steps: 20000}}
      discovery_steps: 40000
      steps: 800000
      tasks: 20
    large:
      env: {id: Compose/GoalGrid-v0, kwargs: {layout: "rooms:22x36:{seed}", max_episode_steps: 20000}}
      discovery_steps: 80000
      steps: 1600000
      tasks: 20
    control:
      env: {id: Compose/GoalGrid-v0, kwargs: {layout: "rooms:13x14:{seed}", max_episode_steps: 20000}}
      discovery_steps: 10000
      steps: 200000
      tasks: 20
arms:
  eigenoptions: {algo: eigenoptions, tuned: options-v1.eigenoptions}
  betweenness: {algo: betweenness-options, tuned: options-v1.betweenness}
  covering: {algo: covering-options, tuned: options-v1.covering}
  covering-points:
    algo: covering-options
    params: {n: 8, share: 0.4}
    note: eight covering options that start in one state each, as published
  random: {algo: random-options, tuned: options-v1.random, note: options that head for random states}
  hallways: {algo: hallway-options, note: is given the map's doors at no cost}
  no-options: {algo: no-options}
  q-learning: {algo: q-learning, tuned: options-v1.q-learning, note: "the learner without options, tuned for that case"}
  prioritized-sweeping:
    algo: prioritized-sweeping
    tuned: options-v1.prioritized-sweeping
    params: {plan_everywhere: false}
    note: a flat planner in place of the learner
metrics: [geometric_regret, regret/trial, regret/slip, regret/rooms, regret/large, regret/control, discovery_steps, options, diffusion_time]
claims:
  - text: Counting the steps of discovery, the learner has less regret with discovered options than without
    variant: eigenoptions
    checks: [{metric: geometric_regret, arm: eigenoptions, against: [no-options, q-learning], above: 1}]
  - text: Counting the steps of discovery, the learner has less regret with discovered options than without
    variant: betweenness
    checks: [{metric: geometric_regret, arm: betweenness, against: [no-options, q-learning], above: 1}]
  - text: Counting the steps of discovery, the learner has less regret with discovered options than without
    variant: covering options
    checks: [{metric: geometric_regret, arm: covering, against: [no-options, q-learning], above: 1}]
  - text: Counting the steps of discovery, the learner has less regret with discovered options than without
    variant: random subgoals
    checks: [{metric: geometric_regret, arm: random, against: [no-options, q-learning], above: 1}]
  - text: With covering options, a random walk needs fewer decisions to get from one cell to another
    variant: as published
    checks: [{metric: diffusion_time, arm: covering-points, against: no-options, above: 1}]
  - text: With covering options, the best that were discovered, the learner has less regret than a flat planner
    checks: [{metric: geometric_regret, arm: covering, against: prioritized-sweeping, above: 1}]
figures:
  - {kind: relative, title: Ranking}
  - {kind: problems, title: Relative regret on each problem}
  - {kind: means, title: Diffusion time, of: [diffusion_time], log: true}
  - {kind: curves, title: "Regret on each problem, from the cost of discovery on", log: true}
