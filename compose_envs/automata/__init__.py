"""Tasks as automata over goals: the task language, reward machines, and a sampler. They know nothing of a world."""
