# Where `compose-zoo tune` looks, for each algorithm. An arm's own `search` replaces this, and its `params` are fixed.
q-learning: &flat
  learning_rate: {choices: [0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0]}
  epsilon: {choices: [0.0, 0.003, 0.01, 0.03, 0.1, 0.2]}
  gamma: {choices: [0.95, 0.99, 1.0]}
  q_init: {choices: [-60, -30, -20, -15, -10, -5, -1, 0, 0.5, 1]}
ez-greedy: *flat
counterfactual: *flat
all-goals: *flat
hmac: *flat
lovr-plus: {<<: *flat, gamma: {choices: [1.0]}, kappa: {choices: [1.0, 1.1, 1.5]}}  # its bounds are undiscounted
cq-l-plus: *flat
hmac-plus: {<<: *flat, replays: {choices: [1, 2, 4]}}
action-repeat: {<<: *flat, repeat: {choices: [2, 3, 4, 8]}}
intra-option: {<<: *flat, repeat: {choices: [2, 3, 4, 8]}}
dyna-q: {<<: *flat, planning_steps: {choices: [5, 10, 20, 50]}}
lovr: {<<: *flat, option_init: {choices: [-60, -30, -20, -10, 0]}}
cq-l:
  learning_rate: {low: 0.01, high: 1.0, log: true}
  gate_rate: {low: 0.01, high: 1.0, log: true}
  beta_period: {choices: [5, 10, 25, 50, 100, 200]}
  temperature: {low: 0.01, high: 1.0, log: true}
dqn: &dqn
  learning_rate: {low: 1e-4, high: 1e-2, log: true}
  target_update_interval: {choices: [100, 250, 1000]}
  exploration_fraction: {low: 0.05, high: 0.5}
qrdqn: *dqn
smdp-dqn: *dqn
hmac-dqn: *dqn
lovr-dqn: *dqn
uvfa: *dqn
ppo: &ppo
  learning_rate: {low: 1e-4, high: 1e-2, log: true}
  ent_coef: {low: 1e-4, high: 0.1, log: true}
  n_steps: {choices: [256, 512, 2048]}
maskable-ppo: *ppo
