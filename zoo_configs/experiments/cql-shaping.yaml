title: "CQ-L: shaping, or building on a task that is already learnt"
summary: >-
  This is Singh's Simulation 3. One module learns task C for 1,000 trials (episodes). A second module is then added, and
  the agent has 2,000 trials of the task B > C, which is to visit B and then C. Every arm has the learning rules as
  printed. The gate's learning rate is 0.1, except in frozen-literal, which has the paper's 0.01.
protocol: shaping
env: {id: Compose/Room-v0, kwargs: {tasks: [C, B > C], max_episode_steps: 10000}}
seeds: 400
minutes_per_run: 0.003
arms:
  frozen: {algo: cq-l, params: &rates {literal: true, n_modules: 1, learning_rate: 0.1, gate_rate: 0.1, beta_period: 25}}
  unfrozen: {algo: cq-l, params: *rates, settings: {freeze: false}}
  frozen-literal: {algo: cq-l, params: {<<: *rates, gate_rate: 0.01}, note: has the paper's learning rate for the gate}
metrics: [steps, decomposed, new_module_optimal, first_module_dip]
claims:
  - text: The gate picks a different module for each stage of the new task, in at least 70% of seeds
    variant: as printed
    source: Section 7.3
    checks:
      - {metric: decomposed, arm: frozen-literal, above: 0.7, published: learnt}
  - text: The gate picks a different module for each stage of the new task, in at least 70% of seeds
    variant: with a gate rate of 0.1
    source: Section 7.3
    checks:
      - {metric: decomposed, arm: frozen, above: 0.7, published: learnt}
  - text: The new module learns shortest paths to B from at least 80% of starts, though B is never a task of its own
    variant: as printed
    source: Section 7.3
    checks:
      - {metric: new_module_optimal, arm: frozen-literal, above: 0.8, published: learnt}
  - text: The new module learns shortest paths to B from at least 80% of starts, though B is never a task of its own
    variant: with a gate rate of 0.1
    source: Section 7.3
    checks:
      - {metric: new_module_optimal, arm: frozen, above: 0.8, published: learnt}
  - text: The first module partly unlearns task C unless it is frozen
    variant: with a gate rate of 0.1
    source: Section 7.3
    checks:
      - {metric: first_module_dip, arm: unfrozen, against: frozen, above: 1.1, published: unlearns}
  - text: The new task takes fewer training steps if the first module is frozen
    variant: with a gate rate of 0.1
    source: Section 7.3
    checks:
      - {metric: steps, arm: frozen, against: unfrozen, above: 1, published: faster}
figures:
  - {kind: curves, title: "Figure 5: shaping", of: [train_steps], log: true}
  - {kind: curves, title: What the first module keeps, of: [first_module]}
  - {kind: seeds, title: "Steps in the composite trials, seed by seed", of: [steps], log: true}
