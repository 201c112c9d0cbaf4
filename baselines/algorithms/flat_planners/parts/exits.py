"""Whether it pays to go on searching a context in which one exit has been found."""

from baselines.rules import Part, Table

N_KINDS = 2


class ExitCounts(Part):
    """How often a row has been an exit, when its context had one already. The rule sorts rows into kinds."""

    late_entries = Table(N_KINDS, dtype=int, lasts="always")
    late_exits = Table(N_KINDS, dtype=int, lasts="always")

    def count(self, kind: int, is_exit: bool) -> None:
        self.late_entries[kind] += 1
        self.late_exits[kind] += is_exit

    def odds_against(self, kind: int) -> float:
        return (self.late_entries[kind] - self.late_exits[kind] + 1) / (self.late_exits[kind] + 1)
