title: Action sequences that recur
summary: >-
  Mazes and rooms in which each move takes a secret word of primitives. The control is the Towers of Hanoi. Each seed
  draws its own layouts and words. Our agents are tuned for this suite, each with the same budget, on other seeds.
protocol: fair-suite
seeds: 30
settings:
  problems:
    trial:
      env:
        id: Compose/Gait-v0
        kwargs: {layout: "maze:15x15:{seed}", gait_seed: "{seed}", max_episode_steps: 20000}
      steps: 40000
    slip:
      env:
        id: Compose/Gait-v0
        kwargs: {layout: "maze:21x21:{seed}", slip: 0.1, gait_seed: "{seed}", max_episode_steps: 20000}
      steps: 200000
    rooms:
      env:
        id: Compose/Gait-v0
        kwargs: {layout: "rooms:21x21:{seed}", word_lengths: [4, 7], gait_seed: "{seed}", max_episode_steps: 20000}
      steps: 200000
    large:
      env:
        id: Compose/Gait-v0
        kwargs:
          {layout: "maze:31x31:{seed}", n_primitives: 8, word_lengths: [4, 7], gait_seed: "{seed}", max_episode_steps: 20000}
      steps: 400000
    control:
      env: {id: Compose/Hanoi-v0, kwargs: {n_disks: 7, max_episode_steps: 20000}}
      steps: 30000
arms:
  macro-planner: {algo: macro-planner}
  prioritized-sweeping: {algo: prioritized-sweeping, is_flat_planner: true}
  q-learning:
    algo: q-learning
    search: &values  # paths are long here, so q_init reaches lower than it usually does
      learning_rate: {choices: [0.02, 0.1, 0.3, 0.5, 0.7, 1.0]}
      epsilon: {choices: [0.0, 0.003, 0.01, 0.03, 0.1]}
      q_init: {choices: [-10000, -3000, -1000, -300, -100, -30, 0]}
  dyna-q:
    algo: dyna-q
    search: {<<: *values, planning_steps: {choices: [5, 10, 20, 50]}}
  hmac:
    algo: hmac
    params: {capacity: 256}
    search: *values
  hmac-plus:
    algo: hmac-plus
    search: {<<: *values, replays: {choices: [1, 2, 4]}}
  random: {algo: random}
