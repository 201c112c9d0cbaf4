"""Reading what to run: experiments, suites, hyperparameters and the users' code that they name."""
