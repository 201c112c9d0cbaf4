"""The parts that the planners share: a learnt model, sweeps of its values, and a search for what is still unknown."""
