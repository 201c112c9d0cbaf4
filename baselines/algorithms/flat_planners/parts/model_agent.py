"""What the agents that count a model share."""

from baselines.rules import TabularAgent


class ModelAgent(TabularAgent):
    """An agent whose rule uses a `Model`."""

    needs_one_step_actions = True

    def __setattr__(self, name: str, value: object) -> None:
        if name in self.fixed_settings and "tables" in vars(self) and value != getattr(self, name):
            raise AttributeError(f"{name} cannot change, since the model has been laid out for it. Make a new agent.")
        super().__setattr__(name, value)

    @property
    def shares_moves(self) -> bool:
        return False

    @property
    def n_observations(self) -> int:
        """Return the number of rows that one stage of a task has."""
        return self.row_index.block
