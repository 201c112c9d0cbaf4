"""What a learning rule is written in. `baselines.rules` exports the public names."""
