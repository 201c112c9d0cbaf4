"""What the tabular and the deep agents share."""
