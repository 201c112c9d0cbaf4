"""What every agent, tabular or deep, adds to SB3's base class."""
