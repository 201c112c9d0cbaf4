default: {n_timesteps: 1.5e6}
