"""Learning rules, each written once for both loops.

A rule is a named tuple of arrays and parameters with three compiled methods: `act(row)`, `greedy(row)` and
`learn(experience)`. A row numbers an observation: `context * n_observations + observation`.
"""
