"""Whether it pays to go on searching a context in which one exit has been found."""

from baselines.rules import Given, Part, Table

N_KINDS = 2


class ExitCounts(Part):
    """How often a row has been an exit, when its context had one already. The rule sorts rows into kinds."""

    n_observations = Given()

    has_exit = Table("contexts", dtype=bool)
    late_entries = Table(N_KINDS, dtype=int, lasts="always")
    late_exits = Table(N_KINDS, dtype=int, lasts="always")

    def is_known(self, row: int) -> bool:
        """Whether an exit of this row's context is."""
        return self.has_exit[row // self.n_observations]

    def count(self, row: int, kind: int, is_exit: bool) -> None:
        """For a row that has been entered for the first time in this task."""
        if self.is_known(row):
            self.late_entries[kind] += 1
            self.late_exits[kind] += is_exit
        elif is_exit:
            self.has_exit[row // self.n_observations] = True

    def odds_against(self, kind: int) -> float:
        return (self.late_entries[kind] - self.late_exits[kind] + 1) / (self.late_exits[kind] + 1)
