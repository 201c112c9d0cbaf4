"""The neural learner that our deep agents derive from, with its replay buffers and networks."""
