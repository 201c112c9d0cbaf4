"""What the suites' protocols are made of: problems, a referee, the ways to play under it, and the accounts."""
