"""Tasks: their language, reward machines, random tasks, and the product of a set of tasks with a world."""
