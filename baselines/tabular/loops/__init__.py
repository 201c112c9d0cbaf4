"""The two loops that train a rule: the compiled one on a table, and the stepped one on any env."""
