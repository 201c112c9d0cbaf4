"""What can be computed exactly on a table: optimal values, the values of a policy, and hitting times."""
