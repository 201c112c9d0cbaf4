title: The option-critic after the goal has moved
summary: >-
  This is the experiment of Bacon, Harb and Precup (2017) in the four rooms, with slip 1/3, γ = 0.99 and a reward of 1
  at the goal. After 1,000 episodes the goal moves from the east hallway into the lower right room, and no agent is
  told. The paper gives no learning rates, so every arm is tuned, with the same budget, for its steps before and after
  the move. SARSA's temperature is tuned too. The paper's arms start with values of zero. The last two arms are our own
  rivals, and their initial values are tuned.
protocol: moving-goal
env:
  id: Compose/Room-v0
  kwargs: {layout: four-rooms, legend: {S: floor}, tasks: [G], step_reward: 0, slip: 0.3333333333333333, obs_type: index}
settings: {episodes: 1000, corners: [[8, 7], [11, 11]]}
seeds: 100
minutes_per_run: 0.002
arms:
  option-critic-4:
    algo: option-critic
    tuned: option-critic.option-critic-4
    params: &paper {n_options: 4, q_init: 0}
    search: &critic
      learning_rate: &rates {choices: [0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0]}
      policy_rate: &policy_rates {choices: [0.3, 1, 3, 10, 30, 100, 300, 1000]}
      termination_rate: {choices: [0.1, 1, 10, 100]}
      epsilon: {choices: [0.0, 0.01, 0.1]}
      baseline: &baseline {choices: [false, true]}
  option-critic-8: {algo: option-critic, tuned: option-critic.option-critic-8, params: {<<: *paper, n_options: 8}, search: *critic}
  actor-critic:
    algo: option-critic
    tuned: option-critic.actor-critic
    params: {<<: *paper, n_options: 1}
    search: {learning_rate: *rates, policy_rate: *policy_rates, baseline: *baseline}
  sarsa:
    algo: q-learning
    tuned: option-critic.sarsa
    params: {target: sarsa, exploration: boltzmann, q_init: 0}
    search: {learning_rate: *rates, temperature: {choices: [0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1]}}
  q-learning-tuned:
    algo: q-learning
    tuned: option-critic.q-learning-tuned
    search: &flat
      learning_rate: *rates
      epsilon: {choices: [0.0, 0.003, 0.01, 0.03, 0.1, 0.2]}
      q_init: {choices: [0, 0.25, 0.5, 0.75, 1]}
  dyna-q: {algo: dyna-q, tuned: option-critic.dyna-q, search: {<<: *flat, planning_steps: {choices: [5, 10, 20, 50]}}}
metrics: [steps, first_steps, recovery_steps, final_steps]
claims:
  - text: After the goal has moved, the option-critic takes fewer steps than actor-critic and SARSA
    source: Bacon, Harb and Precup 2017, Figure 2
    checks:
      - {metric: recovery_steps, arm: option-critic-4, against: actor-critic, above: 1, published: faster}
      - {metric: recovery_steps, arm: option-critic-4, against: sarsa, above: 1, published: faster}
      - {metric: recovery_steps, arm: option-critic-8, against: actor-critic, above: 1, published: faster}
      - {metric: recovery_steps, arm: option-critic-8, against: sarsa, above: 1, published: faster}
  - text: Before the goal moves, the option-critic takes at most 1.5 times the steps of actor-critic and of SARSA
    source: Bacon, Harb and Precup 2017
    checks:
      - {metric: first_steps, arm: option-critic-4, against: [actor-critic, sarsa], above: 0.667, published: comparable}
      - {metric: first_steps, arm: option-critic-8, against: [actor-critic, sarsa], above: 0.667, published: comparable}
  - text: After the goal has moved, the option-critic takes fewer steps than the strongest rival
    checks:
      - {metric: recovery_steps, arm: option-critic-4, against: [actor-critic, sarsa, q-learning-tuned, dyna-q], above: 1}
figures:
  - {kind: curves, title: "Figure 2: steps in each episode", of: [train_steps], log: true}
