cq-l-composite-first:
  algo: cq-l
  params: {gamma: 1, learning_rate: 0.365, gate_rate: 0.818, beta_period: 200, temperature: 0.0619}
  tuning:
    metric: steps_to_solve
    best: 44397.0
    trials: 40
    seeds: 5
    settings: {budget: 1000000}
cq-l-elemental-first:
  algo: cq-l
  params: {gamma: 1, learning_rate: 0.296, gate_rate: 0.667, beta_period: 50, temperature: 0.0149}
  tuning:
    metric: steps_to_solve
    best: 43450.6
    trials: 40
    seeds: 5
    settings: {budget: 1000000}
cq-l-in-turn:
  algo: cq-l
  params: {gamma: 1, learning_rate: 0.375, gate_rate: 0.415, beta_period: 25, temperature: 0.0108}
  tuning:
    metric: steps_to_solve
    best: 43493.8
    trials: 40
    seeds: 5
    settings: {budget: 1000000}
cq-l-mixed:
  algo: cq-l
  params: {gamma: 1, learning_rate: 0.309, gate_rate: 0.784, beta_period: 5, temperature: 0.0208}
  tuning:
    metric: steps_to_solve
    best: 46149.0
    trials: 40
    seeds: 5
    settings: {budget: 1000000}
one-for-one-composite-first:
  algo: q-learning
  params: {gamma: 1, learning_rate: 0.7, epsilon: 0.0, q_init: -30}
  tuning:
    metric: steps_to_solve
    best: 37036.6
    trials: 40
    seeds: 5
    settings: {budget: 1000000}
one-for-one-elemental-first:
  algo: q-learning
  params: {gamma: 1, learning_rate: 1.0, epsilon: 0.003, q_init: 0}
  tuning:
    metric: steps_to_solve
    best: 48720.4
    trials: 40
    seeds: 5
    settings: {budget: 1000000}
one-for-one-in-turn:
  algo: q-learning
  params: {gamma: 1, learning_rate: 1.0, epsilon: 0.03, q_init: -30}
  tuning:
    metric: steps_to_solve
    best: 40425.8
    trials: 40
    seeds: 5
    settings: {budget: 1000000}
one-for-one-mixed:
  algo: q-learning
  params: {gamma: 1, learning_rate: 1.0, epsilon: 0.01, q_init: -10}
  tuning:
    metric: steps_to_solve
    best: 35831.2
    trials: 40
    seeds: 5
    settings: {budget: 1000000}
