title: LOVR2 from pixels, with landmark values from experience
summary: >-
  The thesis fits its landmark networks to exact values. Here they are fitted to values that are learnt from a random
  walk, whose steps count as regret. The tasks, the networks and their tuned learning rates are those of lovr2-pixels.
  The two lengths of the walk were not tuned. LOVR2 is told where each goal is, and during its walk it knows which cell
  each image shows. DQN is told neither.
protocol: pixels
env: {id: Compose/PixelRooms-v0, kwargs: {cell_pixels: 1}}
settings: {tasks: 3, episodes: 250}
seeds: 12
minutes_per_run: 1.5
arms:
  dqn: {algo: smdp-dqn, tuned: lovr2-pixels.dqn}
  exact: {algo: lovr-dqn, tuned: lovr2-pixels.lovr2, note: is given the exact values}
  walk-10k: {algo: lovr-dqn, tuned: lovr2-pixels.lovr2, params: {phase_one_steps: 10000}}
  walk-30k: {algo: lovr-dqn, tuned: lovr2-pixels.lovr2, params: {phase_one_steps: 30000}}
metrics: [charged_regret, regret, final_success]
claims:
  - text: Not counting Phase I, learnt landmark values give at most 1.5 times the regret of exact ones
    variant: 30,000 steps
    checks: [{metric: regret, arm: exact, against: walk-30k, below: 1.5}]
  - text: Counting the steps of Phase I, LOVR2 has less regret than DQN
    variant: 10,000 steps
    checks: [{metric: charged_regret, arm: walk-10k, against: dqn, above: 1}]
  - text: Counting the steps of Phase I, LOVR2 has less regret than DQN
    variant: 30,000 steps
    checks: [{metric: charged_regret, arm: walk-30k, against: dqn, above: 1}]
figures:
  - {kind: seeds, title: Regret of each seed, of: [charged_regret, regret], log: true}
  - {kind: landmarks, title: "The landmark networks after a walk of 30,000 steps", arms: [walk-30k]}
