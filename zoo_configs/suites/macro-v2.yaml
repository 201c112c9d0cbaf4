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
  hmac-plus: {algo: hmac-plus}
  hmac: {algo: hmac, params: {capacity: 256}}
  dyna-q: {algo: dyna-q}
  q-learning: {algo: q-learning}
  random: {algo: random}
