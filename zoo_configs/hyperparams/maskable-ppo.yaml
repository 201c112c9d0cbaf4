default: {n_timesteps: 1e5, learning_rate: 1e-3, ent_coef: 0.01}
