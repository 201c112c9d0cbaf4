title: Reward machines in the Office World
summary: >-
  Each arm trains for 100,000 steps on the four tasks of Toro Icarte et al. (2022). The measure is the authors' own, the
  reward per step in the latest 400 episodes of training. It is scaled so that an optimal policy earns 1 when it
  explores with the same ε of 0.1. The first six arms have the published settings. The others are tuned, with the same
  budget and the same ε.
protocol: reward-rate
env: Compose/Office-v0
seeds: 60
minutes_per_run: 0.002
arms:
  q-learning: {algo: q-learning, params: &published {learning_rate: 0.5, gamma: 0.9, epsilon: 0.1, q_init: 2}}
  q-learning-shaped: {algo: shaped-q-learning, params: *published}
  crm: {algo: counterfactual, params: *published}
  crm-shaped: {algo: counterfactual, params: {<<: *published, shaping: true}}
  hrm: {algo: hrm, params: *published}
  hrm-shaped: {algo: hrm, params: {<<: *published, shaping: true}}
  q-learning-tuned:
    algo: q-learning
    tuned: office.q-learning-tuned
    params: &explores {epsilon: 0.1}
    search: &search
      learning_rate: {choices: [0.1, 0.2, 0.5, 0.7, 1.0]}
      gamma: {choices: [0.8, 0.9, 0.95, 0.99]}
      q_init: {choices: [0, 0.01, 0.1, 0.3, 1, 2]}
  dyna-q:
    algo: dyna-q
    tuned: office.dyna-q
    params: *explores
    env_kwargs: {obs_type: index}
    search: {<<: *search, planning_steps: {choices: [5, 10, 20, 50]}}
  crm-tuned: {algo: counterfactual, tuned: office.crm-tuned, params: *explores, search: *search}
  hrm-tuned:
    algo: hrm
    tuned: office.hrm-tuned
    params: *explores
    search: {<<: *search, controller_rate: {choices: [0.05, 0.1, 0.2, 0.5, 1.0]}}
metrics: [mean_rate, early_rate, final_rate]
claims:
  - text: CRM ends with at least 97% of an optimal policy's reward per step
    source: Toro Icarte et al. 2022
    checks:
      - {metric: final_rate, arm: crm, above: 0.97, published: "1.00"}
  - text: HRM ends with less reward per step than CRM
    source: Toro Icarte et al. 2022
    checks:
      - {metric: final_rate, arm: hrm, against: crm, above: 1, published: "1.08"}
  - text: After a fifth of the training, HRM earns more reward per step than CRM
    source: Toro Icarte et al. 2022
    checks:
      - {metric: early_rate, arm: crm, against: hrm, above: 1, published: faster}
  - text: Q-learning ends with less reward per step than HRM and CRM
    source: Toro Icarte et al. 2022
    checks:
      - {metric: final_rate, arm: q-learning, against: hrm, above: 1, published: "2.5"}
      - {metric: final_rate, arm: q-learning, against: crm, above: 1, published: "2.7"}
  - text: Over the whole run, Q-learning earns more with reward shaping than without
    checks:
      - {metric: mean_rate, arm: q-learning, against: q-learning-shaped, above: 1}
  - text: Over the whole run, CRM earns more with reward shaping than without
    checks:
      - {metric: mean_rate, arm: crm, against: crm-shaped, above: 1}
  - text: Over the whole run, HRM earns more with reward shaping than without
    checks:
      - {metric: mean_rate, arm: hrm, against: hrm-shaped, above: 1}
  - text: When all are tuned, Q-learning earns less over the whole run than HRM and CRM
    checks:
      - {metric: mean_rate, arm: q-learning-tuned, against: [hrm-tuned, crm-tuned], above: 1}
  - text: When both are tuned, Dyna-Q earns less over the whole run than CRM
    checks:
      - {metric: mean_rate, arm: dyna-q, against: crm-tuned, above: 1}
  - text: When both are tuned, Dyna-Q earns less over the whole run than HRM
    checks:
      - {metric: mean_rate, arm: dyna-q, against: hrm-tuned, above: 1}
figures:
  - {kind: curves, title: With the published settings, of: [rate], arms: [q-learning, q-learning-shaped, crm, crm-shaped, hrm, hrm-shaped]}
  - {kind: curves, title: Tuned, of: [rate], arms: [q-learning-tuned, dyna-q, crm-tuned, hrm-tuned]}
