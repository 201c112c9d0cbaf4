"""Showing how far a command's runs have come, and how long the rest will take."""

import contextlib
import time
from collections.abc import Callable, Iterator

import rich.progress
from rich.console import Console

from baselines.zoo.run import progress

_BETWEEN_LINES = 60.0  # seconds, where the output is a file or a pipe
_ENOUGH_TO_JUDGE = 0.01  # of the work


def duration(minutes: float) -> str:
    return "a minute" if minutes < 1.5 else f"{minutes:.0f} minutes" if minutes < 120 else f"{minutes / 60:,.0f} hours"


class Tally:
    """It takes every run to be as long as any other."""

    def __init__(self, n_runs: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._shares = [0.0] * n_runs
        self._clock = clock
        self._started = clock()
        self._n_finished = 0
        self.share = 0.0

    @property
    def seconds(self) -> float:
        return self._clock() - self._started

    def note(self, news: progress.Progress) -> None:
        """News can come late, so a run never goes back."""
        before = self._shares[news.job]
        if news.share > before:
            self._shares[news.job] = news.share
            self._n_finished += news.share == 1
            self.share += (news.share - before) / len(self._shares)

    def __str__(self) -> str:
        text = f"{self.share:.0%} done, with {self._n_finished:,} of {len(self._shares):,} runs."
        if self.share < _ENOUGH_TO_JUDGE:
            return text
        return f"{text} About {duration(self.seconds * (1 - self.share) / self.share / 60)} left."


@contextlib.contextmanager
def shown(n_runs: int, console: Console) -> Iterator[None]:
    """Show what is told to `progress`: as a bar in a terminal, and elsewhere as a line now and then."""
    tally, next_line = Tally(n_runs), _BETWEEN_LINES
    columns = rich.progress.BarColumn(25), rich.progress.TimeElapsedColumn(), "{task.description}"
    bars = rich.progress.Progress(*columns, console=console, transient=True)
    bar = bars.add_task("Starting", total=1)

    def show(news: progress.Progress) -> None:
        nonlocal next_line
        tally.note(news)
        bars.update(bar, completed=tally.share, description=str(tally))
        if not console.is_terminal and tally.seconds >= next_line:
            next_line = tally.seconds + _BETWEEN_LINES
            console.print(str(tally))

    with bars, progress.told_to(show):
        yield
