title: Subgoals that tasks share
summary: >-
  Rooms with up to 60 tasks that are made of the same few goals. In the control, no two tasks share a goal. Each seed
  draws its own rooms and tasks. Our agents are tuned for this suite, each with the same budget, on other seeds.
protocol: fair-suite
seeds: 30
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
  cq-planner: {algo: cq-planner}
  shared-moves: {algo: shared-moves, is_flat_planner: true}
  prioritized-sweeping: {algo: prioritized-sweeping, is_flat_planner: true}
  counterfactual: {algo: counterfactual, note: is told the tasks' structure}
  cq-l-plus: {algo: cq-l-plus}
  cq-l: {algo: cq-l, params: {n_modules: 8}}
  dyna-q: {algo: dyna-q, settings: {obs_type: index}, note: sees flat observations}
  q-learning: {algo: q-learning}
  random: {algo: random}
