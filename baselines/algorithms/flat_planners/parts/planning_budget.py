"""The bound on planning work."""

from baselines.rules import Parameter, Part, Table

SEARCHING, SWEEPING, SETTLING = _KINDS = range(3)


class Work(Part):
    """Each step in the env pays for some work of each kind, counted in the moves and outcomes that are examined.

    What is not spent is saved, up to `max_backups`. Work may begin while anything is left, so it may run up a debt.
    """

    backups_per_step = Parameter(200, 1)
    max_backups = Parameter(1_000_000, 1)

    balances = Table(len(_KINDS), dtype=float, initial="max_backups", lasts="always")
    paid_until = Table(len(_KINDS), dtype=int, lasts="always")

    def can_afford(self, kind: int, n_steps: int) -> bool:
        income = float(self.backups_per_step) * (n_steps - self.paid_until[kind])
        self.balances[kind] = min(self.balances[kind] + income, self.max_backups)
        self.paid_until[kind] = n_steps
        return self.balances[kind] > 0

    def spend(self, kind: int, amount: int) -> None:
        self.balances[kind] -= amount
