"""Our tabular algorithms, one to a file. They are written with `baselines.rules`, as yours can be."""
