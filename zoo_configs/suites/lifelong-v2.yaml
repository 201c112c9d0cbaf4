title: Routes that goals share
summary: >-
  Rooms and a maze in which a hidden goal moves after each equal share of the steps, up to 100 times. In the control, it
  stays. Each seed draws its own layouts and goals. Our agents are tuned for this suite, each with the same budget, on
  other seeds. Phase I is walked with the goals in place, and is charged.
protocol: fair-suite
seeds: 30
settings:
  problems:
    trial:
      env: {id: Compose/GoalGrid-v0, kwargs: {layout: "rooms:31x31:{seed}", max_episode_steps: 20000}}
      steps: 50000
      tasks: 40
    slip:
      env: {id: Compose/GoalGrid-v0, kwargs: {layout: "rooms:41x41:{seed}", slip: 0.1, max_episode_steps: 20000}}
      steps: 150000
      tasks: 50
    maze:
      env: {id: Compose/GoalGrid-v0, kwargs: {layout: "maze:61x61:{seed}", max_episode_steps: 20000}}
      steps: 300000
      tasks: 60
    large:
      env: {id: Compose/GoalGrid-v0, kwargs: {layout: "rooms:101x101:{seed}", max_episode_steps: 20000}}
      steps: 1000000
      tasks: 100
    control:
      env: {id: Compose/GoalGrid-v0, kwargs: {layout: "rooms:41x41:{seed}", max_episode_steps: 20000}}
      steps: 20000
      tasks: 1
arms:
  landmark-planner: {algo: landmark-planner}
  prioritized-sweeping: {algo: prioritized-sweeping, is_flat_planner: true}
  lovr-plus: {algo: lovr-plus, params: {phase_one_steps: 15000}}
  lovr1: {algo: lovr, params: {landmarks: 9, phase_one_steps: 15000}}
  dyna-q: {algo: dyna-q}
  q-learning: {algo: q-learning}
  random: {algo: random}
