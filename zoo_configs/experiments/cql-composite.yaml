title: "CQ-L: composite tasks"
summary: >-
  This is Singh's Simulation 2, with the parameters of his Appendix C. There are three elemental tasks, with one goal
  each, and three composite tasks, which ask for those goals in an order. Each of 10,000 trials (episodes) draws one of
  the six.
protocol: composite
env: {id: Compose/Room-v0, kwargs: {max_episode_steps: 10000}}
settings: {trials: 10000}
seeds: 100
minutes_per_run: 0.01
arms:
  one-for-one:
    algo: q-learning
    params: &gibbs {learning_rate: 0.01, gamma: 1, exploration: boltzmann, target: sarsa, beta_period: 500, q_init: [0, 0.5]}
  one-for-one-fast: {algo: q-learning, params: {<<: *gibbs, learning_rate: 0.1, beta_period: 100}, note: has the higher rates of Singh's Simulation 1}
  one-for-one-tuned: {algo: q-learning, tuned: cql-composite.one-for-one-tuned, note: is Q-learning with ε-greedy exploration}
  cq-l: {algo: cq-l}
  cq-l-literal: {algo: cq-l, params: {literal: true}, note: has the learning rules as Singh's Appendix B prints them}
  cq-l-plus: {algo: cq-l-plus, tuned: cql-composite.cq-l-plus}
  dyna-q: {algo: dyna-q, tuned: cql-composite.dyna-q, env_kwargs: {obs_type: index}}
  counterfactual: {algo: counterfactual, tuned: cql-composite.counterfactual, note: is told what the tasks are made of}
metrics: [steps, regret, decomposed, optimal_starts]
claims:
  - text: The gate picks the right module at each stage of every task, in at least 70% of seeds
    variant: as printed
    source: Figure 4(ii) to (iv)
    checks:
      - {metric: decomposed, arm: cq-l-literal, above: 0.7, published: learnt}
  - text: The gate picks the right module at each stage of every task, in at least 70% of seeds
    variant: corrected
    source: Figure 4(ii) to (iv)
    checks:
      - {metric: decomposed, arm: cq-l, above: 0.7, published: learnt}
  - text: CQ-L takes fewer training steps than one-for-one, which learns each task separately
    variant: as printed
    source: Figure 4(i)
    checks:
      - {metric: steps, arm: cq-l-literal, against: one-for-one, above: 1, published: faster}
  - text: CQ-L takes fewer training steps than one-for-one, which learns each task separately
    variant: corrected
    source: Figure 4(i)
    checks:
      - {metric: steps, arm: cq-l, against: one-for-one, above: 1, published: faster}
  - text: CQ-L learns the six tasks optimally, with shortest paths from at least 95% of starts
    variant: as printed
    source: Section 7.2
    checks:
      - {metric: optimal_starts, arm: cq-l-literal, above: 0.95, published: optimal}
  - text: CQ-L learns the six tasks optimally, with shortest paths from at least 95% of starts
    variant: corrected
    source: Section 7.2
    checks:
      - {metric: optimal_starts, arm: cq-l, above: 0.95, published: optimal}
  - text: One-for-one learns the six tasks optimally, with shortest paths from at least 95% of starts
    source: Section 7.2
    checks:
      - {metric: optimal_starts, arm: one-for-one, above: 0.95, published: optimal}
  - text: CQ-L has less regret than the strongest rival
    variant: as printed
    checks:
      - {metric: regret, arm: cq-l-literal, against: [one-for-one-tuned, one-for-one-fast, dyna-q, counterfactual], above: 1}
  - text: CQ-L has less regret than the strongest rival
    variant: corrected
    checks:
      - {metric: regret, arm: cq-l, against: [one-for-one-tuned, one-for-one-fast, dyna-q, counterfactual], above: 1}
  - text: CQ-L has less regret than the strongest rival
    variant: CQ-L+
    checks:
      - {metric: regret, arm: cq-l-plus, against: [one-for-one-tuned, one-for-one-fast, dyna-q, counterfactual], above: 1}
  - text: CQ-L has less regret than every rival that is not told what the tasks are made of
    variant: CQ-L+
    checks:
      - {metric: regret, arm: cq-l-plus, against: [one-for-one-tuned, one-for-one-fast, dyna-q], above: 1}
figures:
  - {kind: curves, title: "Figure 4(i): learning curves", of: [train_steps], log: true}
  - {kind: gate-in-trial, title: "Figure 4(ii) to (iv): the gate's outputs within the longest greedy trial that finishes"}
highlight:
  title: CQ-L
  caption: "Singh 1992, Figure 4(i): six tasks in a room"
  curve: train_steps
  log: true
  arms: {one-for-one: the paper's baseline, cq-l-literal: CQ-L as printed, cq-l: CQ-L corrected, dyna-q: tuned Dyna-Q}
  numbers:
    Baseline's steps ÷ corrected CQ-L's: {metric: steps, arm: cq-l, against: one-for-one, published: above 1}
    Share of seeds that find the right modules: {metric: decomposed, arm: cq-l, published: learnt}
  sentence: >-
    As printed, it has {printed} regret than the paper's baseline; with our three corrections it has {corrected}, and
    {flat} than the best tuned flat agent.
  blanks:
    printed: {metric: regret, arm: cq-l-literal, against: one-for-one}
    corrected: {metric: regret, arm: cq-l, against: one-for-one}
    flat: {metric: regret, arm: cq-l, against: [one-for-one-tuned, one-for-one-fast, dyna-q]}
