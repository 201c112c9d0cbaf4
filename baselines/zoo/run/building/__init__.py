"""Building the env and the model that a run's config describes."""
