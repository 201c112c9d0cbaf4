"""What the agents for reward machines share."""
