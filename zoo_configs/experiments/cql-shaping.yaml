title: "CQ-L: shaping"
summary: >-
  Singh's Simulation 3. One module learns task C for 1,000 trials; then a second is added, for 2,000 trials of B > C.
  The rules are the printed ones, with a gate rate of 0.1 in place of the paper's 0.01.
protocol: shaping
env: {id: Compose/Room-v0, kwargs: {tasks: [C, B > C], max_episode_steps: 10000}}
minutes_per_run: 0.003
arms:
  frozen: {algo: cq-l, params: &rates {literal: true, n_modules: 1, learning_rate: 0.1, gate_rate: 0.1, beta_period: 25}}
  unfrozen: {algo: cq-l, params: *rates, settings: {freeze: false}}
  frozen-literal: {algo: cq-l, params: {<<: *rates, gate_rate: 0.01}, note: the paper's gate rate}
metrics: [steps, decomposed, new_module_optimal, first_module_dip]
claims:
  - text: The gate learns to decompose the new task
    variant: as printed
    source: Section 7.3
    checks:
      - {metric: decomposed, arm: frozen-literal, above: 0.7, published: learnt}
  - text: The gate learns to decompose the new task
    variant: with a gate rate of 0.1
    source: Section 7.3
    checks:
      - {metric: decomposed, arm: frozen, above: 0.7, published: learnt}
  - text: The new module learns task B without ever being given it
    variant: as printed
    source: Section 7.3
    checks:
      - {metric: new_module_optimal, arm: frozen-literal, above: 0.8, published: learnt}
  - text: The new module learns task B without ever being given it
    variant: with a gate rate of 0.1
    source: Section 7.3
    checks:
      - {metric: new_module_optimal, arm: frozen, above: 0.8, published: learnt}
  - text: Unfrozen, the first module partly unlearns its task
    variant: with a gate rate of 0.1
    source: Section 7.3
    checks:
      - {metric: first_module_dip, arm: unfrozen, against: frozen, above: 1.1, published: unlearns}
  - text: Freezing the first module is faster
    variant: with a gate rate of 0.1
    source: Section 7.3
    checks:
      - {metric: steps, arm: frozen, against: unfrozen, above: 1, published: faster}
figures:
  - {kind: curves, title: "Figure 5: shaping", of: [train_steps], log: true}
  - {kind: curves, title: What the first module keeps, of: [first_module]}
  - {kind: seeds, title: "Steps in the composite trials, seed by seed", of: [steps], log: true}
