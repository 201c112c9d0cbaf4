"""The ways of training, testing and keeping figures that several protocols share."""
