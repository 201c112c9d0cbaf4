"""DQN subclasses, their replay buffers and networks. `baselines` exports the public names."""
