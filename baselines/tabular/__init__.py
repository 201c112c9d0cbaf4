"""What turns a learning rule into an SB3 agent. `baselines.rules` exports the public names."""
