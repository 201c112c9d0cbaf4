"""What each command of `compose-zoo` does."""
