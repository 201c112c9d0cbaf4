title: Hallway options in the four rooms
summary: >-
  These are the four rooms of Sutton, Precup and Singh (1999), with the goal in the east hallway. Each hallway option
  walks from a room to one of its doors. The first two arms have α = 1/8, ε = 0.1 and γ = 0.9. Their values start from
  -10, which matches the paper's zero because a step here pays -1. The other arms are tuned, with the same budget.
protocol: episodes
env: {id: Compose/FourRooms-v0, kwargs: {max_episode_steps: 20000}}
seeds: 100
minutes_per_run: 0.002
arms:
  q-learning: {algo: q-learning, params: &paper {learning_rate: 0.125, epsilon: 0.1, gamma: 0.9, q_init: -10}}
  options: {algo: q-learning, params: *paper, wrappers: &hallways [{name: OptionActions, kwargs: {options: hallways}}]}
  q-learning-tuned: {algo: q-learning, tuned: options-four-rooms.q-learning-tuned}
  options-tuned: {algo: q-learning, tuned: options-four-rooms.options-tuned, wrappers: *hallways}
  intra-option: {algo: intra-option, tuned: options-four-rooms.intra-option, wrappers: *hallways}
  dyna-q: {algo: dyna-q, tuned: options-four-rooms.dyna-q}
metrics: [regret, early_steps, optimal]
claims:
  - text: With hallway options, Q-learning takes fewer steps in its first episodes, and has less regret
    source: Sutton, Precup and Singh 1999
    checks:
      - {metric: early_steps, arm: options, against: q-learning, above: 1, published: faster}
      - {metric: regret, arm: options, against: q-learning, above: 1}
  - text: A learner with hallway options has less regret than the strongest rival
    variant: SMDP Q-learning
    checks:
      - {metric: regret, arm: options-tuned, against: [q-learning-tuned, dyna-q], above: 1}
  - text: A learner with hallway options has less regret than the strongest rival
    variant: intra-option learning
    checks:
      - {metric: regret, arm: intra-option, against: [q-learning-tuned, dyna-q], above: 1}
figures:
  - {kind: curves, title: Steps in each episode, of: [train_steps], log: true}
