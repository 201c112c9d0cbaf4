cq-l-awaited:
  algo: cq-l
  params: {gamma: 1, learning_rate: 0.55, gate_rate: 0.908, beta_period: 5, temperature: 0.269}
  tuning:
    metric: regret
    best: 1123.0699999999476
    trials: 40
    seeds: 5
    settings: {steps: 300000, n_train: 11, n_test: 4}
cq-l-numbered:
  algo: cq-l
  params: {gamma: 1, learning_rate: 0.471, gate_rate: 0.791, beta_period: 200, temperature: 0.017}
  tuning:
    metric: regret
    best: 2698.289999999643
    trials: 40
    seeds: 5
    settings: {steps: 300000, n_train: 11, n_test: 4}
cq-l-spelled:
  algo: cq-l-spelled
  params: {gamma: 1, learning_rate: 0.558, gate_rate: 0.865, beta_period: 200, temperature: 0.115}
  tuning:
    metric: regret
    best: 1649.4999999997067
    trials: 40
    seeds: 5
    settings: {steps: 300000, n_train: 11, n_test: 4}
q-learning-awaited:
  algo: q-learning
  params: {gamma: 1, learning_rate: 0.1, epsilon: 0.003, q_init: -1}
  tuning:
    metric: regret
    best: 874.2999999999827
    trials: 40
    seeds: 5
    settings: {steps: 300000, n_train: 11, n_test: 4}
q-learning-numbered:
  algo: q-learning
  params: {gamma: 1, learning_rate: 1.0, epsilon: 0.0, q_init: 0.5}
  tuning:
    metric: regret
    best: 2487.899999999811
    trials: 40
    seeds: 5
    settings: {steps: 300000, n_train: 11, n_test: 4}
