title: "CQ-L: composite tasks"
summary: Singh's Simulation 2, with Appendix C's parameters. Each of 10,000 trials draws one of the six tasks.
protocol: composite
env: {id: Compose/Room-v0, kwargs: {max_episode_steps: 10000}}
settings: {trials: 10000}
minutes_per_run: 0.01
arms:
  one-for-one:
    algo: q-learning
    params: &gibbs {learning_rate: 0.01, gamma: 1, exploration: boltzmann, target: sarsa, beta_period: 500, q_init: [0, 0.5]}
  one-for-one-fast: {algo: q-learning, params: {<<: *gibbs, learning_rate: 0.1, beta_period: 100}, note: Simulation 1's rates}
  one-for-one-tuned: {algo: q-learning, tuned: cql-composite.one-for-one-tuned, note: ε-greedy Q-learning}
  cq-l: {algo: cq-l}
  cq-l-literal: {algo: cq-l, params: {literal: true}, note: Appendix B as printed}
  cq-l-plus: {algo: cq-l-plus, tuned: cql-composite.cq-l-plus}
  dyna-q: {algo: dyna-q, tuned: cql-composite.dyna-q, env_kwargs: {obs_type: index}}
  counterfactual: {algo: counterfactual, tuned: cql-composite.counterfactual, note: is told the tasks' structure}
metrics: [steps, regret, decomposed, optimal_starts]
claims:
  - text: CQ-L learns the decomposition of the composite tasks
    variant: as printed
    source: Figure 4(ii) to (iv)
    checks:
      - {metric: decomposed, arm: cq-l-literal, above: 0.7, published: learnt}
  - text: CQ-L learns the decomposition of the composite tasks
    variant: corrected
    source: Figure 4(ii) to (iv)
    checks:
      - {metric: decomposed, arm: cq-l, above: 0.7, published: learnt}
  - text: CQ-L is faster than learning each task separately
    variant: as printed
    source: Figure 4(i)
    checks:
      - {metric: steps, arm: cq-l-literal, against: one-for-one, above: 1, published: faster}
  - text: CQ-L is faster than learning each task separately
    variant: corrected
    source: Figure 4(i)
    checks:
      - {metric: steps, arm: cq-l, against: one-for-one, above: 1, published: faster}
  - text: CQ-L learns the six tasks optimally
    variant: as printed
    source: Section 7.2
    checks:
      - {metric: optimal_starts, arm: cq-l-literal, above: 0.95, published: optimal}
  - text: CQ-L learns the six tasks optimally
    variant: corrected
    source: Section 7.2
    checks:
      - {metric: optimal_starts, arm: cq-l, above: 0.95, published: optimal}
  - text: One-for-one learns the six tasks optimally
    source: Section 7.2
    checks:
      - {metric: optimal_starts, arm: one-for-one, above: 0.95, published: optimal}
  - text: CQ-L has less regret than the strongest rival
    variant: as printed
    source: our test
    checks:
      - {metric: regret, arm: cq-l-literal, against: [one-for-one-tuned, one-for-one-fast, dyna-q, counterfactual], above: 1}
  - text: CQ-L has less regret than the strongest rival
    variant: corrected
    source: our test
    checks:
      - {metric: regret, arm: cq-l, against: [one-for-one-tuned, one-for-one-fast, dyna-q, counterfactual], above: 1}
  - text: CQ-L has less regret than the strongest rival
    variant: CQ-L+
    source: our test
    checks:
      - {metric: regret, arm: cq-l-plus, against: [one-for-one-tuned, one-for-one-fast, dyna-q, counterfactual], above: 1}
  - text: CQ-L has less regret than the rivals that are not told the structure
    variant: CQ-L+
    source: our test
    checks:
      - {metric: regret, arm: cq-l-plus, against: [one-for-one-tuned, one-for-one-fast, dyna-q], above: 1}
figures:
  - {kind: curves, title: "Figure 4(i): learning curves", of: [train_steps], log: true}
  - {kind: gate-in-trial, title: "Figure 4(ii) to (iv): the gate's outputs within the longest greedy trial that finishes"}
